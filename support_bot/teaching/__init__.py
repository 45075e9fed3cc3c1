"""What the owner teaches the assistant in private: guidance, and procedures."""
