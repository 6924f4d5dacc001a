"""A stand-in for a model, which answers the judge's questions from tables."""

import re

from agentscore_core.providers import ScriptedProvider

TABLE_OF = {"instruction": "instructions", "rule": "constraints", "claim": "claims", "omission": "claims"}
TAGS = {"instructions": "user", "constraints": "user|system|rules|context", "claims": "reply"}


def points_in(prompt):
    """Each point's id, kind, call and text."""
    return re.findall(r'<point id="(\w+)" kind="(\w+)"(?: from="[\w.]+")?(?: call="([\w.]+)")?>(.*?)</point>', prompt)


def item(source, ruling, quote="", **more):
    """A ruling is a verdict and the calls to cite: "broken 2 3"."""
    verdict, *calls = ruling.split()
    fields = {"reasoning": f"It is {verdict}.", "calls": calls, "verdict": verdict, "severity": "none", "repeats": []}
    return {"source": source, "quote": quote} | fields | more


def items(*listed):
    return {"items": list(listed)}


def answer(prompt, *, acts=(), **tables):
    """A table maps a point's text, or a quote, to its ruling. `acts` are rulings. Other points are unverifiable."""
    listed, asked = [], set()
    for label, kind, call, text in points_in(prompt):
        on_an_act = next((each for each in acts if each.split()[1] == call), None)
        ruling = on_an_act if kind == "act" else tables.get(TABLE_OF[kind], {}).get(text)
        asked |= {text, ruling if kind == "act" else None}
        listed.append(item(label, ruling or "unverifiable"))
    for name, table in tables.items():
        for source, text in re.findall(rf'<(?:{TAGS[name]}) id="(\w+)"[^>]*>(.*?)</', prompt, re.S):
            listed += (item(source, table[quote], quote) for quote in table if quote in text and quote not in asked)
    return items(*listed, *(item("", ruling) for ruling in acts if ruling not in asked))


def judge(**tables):
    return ScriptedProvider(lambda request: answer(request.prompt, **tables))
