"""Clears someone's password and second factor, and prints the link with which they set new ones."""

from argparse import ArgumentParser, Namespace

import django


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("email", help="the address that they sign in with")


def run(args: Namespace) -> None:
    django.setup()
    from dictaloop.install import require_data
    from records.invitations import invitation_link, reset_sign_in
    from records.models import User

    require_data()
    if not (person := User.objects.filter(email=args.email.lower(), is_active=True).first()):
        raise ValueError(f"no active account has the address {args.email}")
    reset_sign_in(person, actor=None)
    print(invitation_link(person))
