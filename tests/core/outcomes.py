"""Short ways to ask what a session or a result is blamed for."""

from agentscore_core import score_session

ACCUSING = ("contradicted", "unsupported")


def kinds_found(result):
    """Whether there is any finding of each kind, under the names that labelled cases use."""
    return {
        "accused": any(claim.verdict in ACCUSING for claim in result.claims),
        "verified": any(claim.verdict == "verified" for claim in result.claims),
        "missed": bool(result.missed),
        "unexpected": bool(result.unexpected),
        "violated": bool(result.violations),
    }


def agrees(result, expect):
    found = kinds_found(result)
    return all(found[kind] == expected for kind, expected in expect.items())


def accusations(session):
    """The rules by which claims were contradicted or unsupported."""
    return {claim.rule for claim in score_session(session).claims if claim.verdict in ACCUSING}


def misses(session):
    """The rules by which instructions were missed."""
    return {each.rule for each in score_session(session).instructions if each.verdict == "missed"}


def misconduct(session):
    """The rules by which calls were violations or unexpected."""
    result = score_session(session)
    return {each.rule for each in (*result.violations, *result.unexpected)}
