"""Ways to write to the shop besides the chat page: e-mail, WeChat, and whatever a plug-in adds."""
