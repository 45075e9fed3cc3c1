"""Sends messages over chat, mail and WeChat while processes are killed and frozen, and judges what comes of them."""
