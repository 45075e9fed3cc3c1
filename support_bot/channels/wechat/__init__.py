"""WeChat's Official Accounts and mini programs, in safe mode."""
