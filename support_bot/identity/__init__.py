"""Who is asking: tokens, codes and sign-in, for customers and for staff."""
