"""Find one person's social circles from the profiles and friendships of their friends."""
