"""A session as text for a model's prompt: masked, unable to pose as markup, and cut to fit."""
