"""The types that every layer shares: sessions, results, settings and the vocabulary of acts."""
