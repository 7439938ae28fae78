"""What shows the session. A view holds no annotation state."""
