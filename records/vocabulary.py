"""A clinic's terms and everyone's. One that is typed in is trained on; one from a list only scores."""

from collections.abc import Iterable
from functools import lru_cache

from django.db import transaction
from django.db.models import Count, Max, Q, QuerySet

from records import audit
from records.models import Clinic, Term, User
from scoring.terms import Lexicon


def terms_for(clinic_id: int) -> QuerySet[Term]:
    return Term.objects.filter(Q(clinic=clinic_id) | Q(clinic=None))


def lexicon_for(clinic: Clinic) -> Lexicon:
    """The built-in medical terms, with the typed ones that the admin and this clinic have added."""
    version = terms_for(clinic.pk).aggregate(count=Count("pk"), newest=Max("created_at"))
    return _extended(clinic.pk, str(version)) if version["count"] else Lexicon.default()


@lru_cache(maxsize=8)
def _extended(clinic_id: int, version: str) -> Lexicon:
    return Lexicon.default().extended(terms_for(clinic_id).exclude(type="").values_list("text", "type"))


@transaction.atomic
def add_terms(clinic: Clinic | None, terms: Iterable[Term], *, actor: User) -> int:
    """Returns how many were new. A listed term that is then typed in counts, since it is now trained on."""
    # The lists that all clinics share can hold a million terms, and are left as they were loaded.
    present = clinic.terms.all() if clinic else Term.objects.filter(clinic=None, source="")
    known, added = {term.text.casefold(): term for term in present}, []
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
