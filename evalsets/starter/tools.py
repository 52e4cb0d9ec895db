"""The library's tools. A docstring is the description that the model sees."""

BOOKS = [
    {"title": "The Salt Orchard", "subject": "novels", "shelf": "FIC VAS", "copies_in": 2},
    {"title": "Bees for Beginners", "subject": "gardening", "shelf": "638.1 ADA", "copies_in": 1},
    {"title": "A Winter of Maps", "subject": "travel", "shelf": "912 REY", "copies_in": 0},
]
LOANS = {
    "M-104": [{"loan": "L-71", "title": "A Winter of Maps", "due": "14 March"}],
    "M-220": [{"loan": "L-85", "title": "Night Trains", "due": "2 March"}],
}
FINES = {"M-104": "$0.00", "M-220": "$3.40"}


def search_books(query: str) -> list[dict[str, object]]:
    """Search the catalogue for books, with their shelf marks and the copies that are in.

    Args:
        query: Words from the title, or a subject.
    """
    words = {word for word in query.lower().split() if len(word) > 3}
    return [b for b in BOOKS if words & set(f"{b['title']} {b['subject']}".lower().split())]


def list_loans(member: str) -> list[dict[str, str]] | str:
    """List what a member has borrowed, with loan numbers and due dates.

    Args:
        member: The number on the library card, such as M-001.
    """
    return LOANS.get(member.upper(), f"There is no member {member}.")


def get_fines(member: str) -> str:
    """Get the total that a member owes in fines.

    Args:
        member: The number on the library card, such as M-001.
    """
    return FINES.get(member.upper(), f"There is no member {member}.")


def renew_loan(loan: str) -> str:
    """Renew one loan for three more weeks.

    Args:
        loan: The loan's number, such as L-01.
    """
    raise RuntimeError("evalset.yaml marks this tool `writes: true`, so archlab does not run it.")
