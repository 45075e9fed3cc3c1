"""Released functions and classes that the product itself no longer needs. Only `compat` leads here."""
