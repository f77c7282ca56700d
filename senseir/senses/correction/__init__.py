"""What a user's corrections add to a frozen sense model."""
