"""Find the features behind each reason, from links planted as the OR of several views."""
