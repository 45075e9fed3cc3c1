"""Who is asking. Every way of signing in is here, and `views/urls.py` lists its pages.

A call to the API   `authentication` reads the shop's token or a session, and `tokens` makes our own tokens.
A customer          `codes` mails a one-time code, and `email_changes` guards the address that it goes to.
A visitor           `visitors` hands their conversation to the customer whom they prove to be.
Staff               `staff` mails the link that sets a password, and `two_step` checks the second step.
"""
