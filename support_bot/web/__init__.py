"""The pages that customers see, the widget, and signing in."""
