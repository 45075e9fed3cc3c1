"""WooCommerce, through its REST API. docs/woocommerce.md describes it."""
