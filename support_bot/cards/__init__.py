"""Facts from the database, laid out for a customer: on the page, in a message and at the desk."""
