"""What rules can tell from source: where names lead, where values go, and what is tested before use."""
