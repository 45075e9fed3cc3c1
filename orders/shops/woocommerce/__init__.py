"""WooCommerce, through its REST API. docs/run/woocommerce.md describes it."""
