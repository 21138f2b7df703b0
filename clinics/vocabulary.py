"""A clinic's own terms. One that is typed in is trained on; one from a list only scores."""

from collections.abc import Iterable

from django.db import transaction

from records import audit
from records.models import Clinic, Term, User


@transaction.atomic
def add_terms(clinic: Clinic, terms: Iterable[Term], *, actor: User) -> int:
    """Returns how many were new. A listed term that is then typed in counts, since it is now trained on."""
    known, added = {term.text.casefold(): term for term in clinic.terms.all()}, []
    for term in terms:
        old = known.get(term.text.casefold())
        if old and (term.source or not old.source):
            continue
        if old:
            term.type = term.type or old.type
            old.delete()
        term.clinic, known[term.text.casefold()] = clinic, term
        added.append(term)
    Term.objects.bulk_create(added, 1000)
    audit.record("terms.added", actor=actor, subject=clinic, terms=len(added))
    return len(added)


@transaction.atomic
def drop_term(term: Term, *, whole_list: bool, actor: User) -> None:
    listed = Term.objects.filter(clinic=term.clinic, source=term.source)
    count, _ = (listed if whole_list and term.source else listed.filter(pk=term.pk)).delete()
    audit.record("terms.removed", actor=actor, subject=term.clinic, terms=count)
