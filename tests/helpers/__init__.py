"""Fixtures, builders and assertions that several test modules share."""
