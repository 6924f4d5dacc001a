"""Gemini's Interactions API. Its steps are put as the contents of `generateContent`, for the reader of those."""
