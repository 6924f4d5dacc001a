PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE answers (key TEXT PRIMARY KEY, value TEXT NOT NULL, stored_at REAL NOT NULL) WITHOUT ROWID;
INSERT INTO "answers" VALUES('4df9f81d5fa110345ec7ed3e6bc36e87082b276486cf8885a6fa0e916aeae53f','{"ratings": [{"score": 0.25, "letter": "A", "distribution": {"A": 0.25, "T": 0.75}, "coverage": 1.0}, {"score": 0.75, "letter": "A", "distribution": {"A": 0.75, "T": 0.25}, "coverage": 1.0}], "cuts": ["", ""], "reasoning": "Thinking.\n<score_A>A</score_A>\n<score_B>A</score_B>", "replies": 1, "input_tokens": 100, "output_tokens": 10, "latency": 0.018, "error": null}',1.79819591936494040489e+09);
INSERT INTO "answers" VALUES('a7e088440deca7940c55ccf7a10e831d978b1d05676cace1b5e9d4252ad90655','{"ratings": [{"score": 0.75, "letter": "A", "distribution": {"A": 0.75, "T": 0.25}, "coverage": 1.0}, {"score": 0.25, "letter": "A", "distribution": {"A": 0.25, "T": 0.75}, "coverage": 1.0}], "cuts": ["", ""], "reasoning": "Thinking.\n<score_A>A</score_A>\n<score_B>A</score_B>", "replies": 1, "input_tokens": 100, "output_tokens": 10, "latency": 0.001, "error": null}',1.79819591938436198238e+09);
COMMIT;
