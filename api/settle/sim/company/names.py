"""Invented company names. Many share a first word or a trade, as real customers do."""

from collections.abc import Iterator
from random import Random

_HEADS = """Ash Bell Bram Cald Carr Clay Dun Elm Fair Fen Gar Glen Hal Hart Hol Ives Kel Kings Lang Lind Mar Mill Nor
    Oak Pem Quar Red Ros Sel Stan Thorn Ul Ver Wex Whit Yar"""
_TAILS = "bury by combe croft dale den field ford gate ham haven hurst ley mere mont stead ton vale wick worth"
_TRADES = """Foods,Hospitality Group,Medical Supply,Builders,Marine Services,Outfitters,Laboratories,Garden Centers,
    Print & Packaging,Facilities Management,Coffee Roasters,Veterinary Partners,Electrical Contractors,Schools Trust"""
_FORMS = ("Inc", "LLC", "Ltd", "Co", "Corp", "")
_OWNERS = ("Holdings", "Capital Partners", "Shared Services", "Group Treasury")
PLACES = [head + tail for head in _HEADS.split() for tail in _TAILS.split()]
TRADES = [trade.strip() for trade in _TRADES.split(",")]
MOST_NAMES = len(PLACES) * len(TRADES)
CLERKS = ("Dana", "Priya", "Marcus", "Elena", "Tom", "Aisha", "Jun", "Rosa", "Viktor", "Nell")


def company_names(luck: Random) -> Iterator[str]:
    for number in luck.sample(range(MOST_NAMES), MOST_NAMES):
        place, trade = divmod(number, len(TRADES))
        yield f"{PLACES[place]} {TRADES[trade]} {luck.choice(_FORMS)}".strip()


def owner_name(luck: Random) -> str:
    """A name that pays for a customer and is on nobody's customer list."""
    return f"{luck.choice(_TAILS.split()).title()}{luck.choice(_HEADS.split()).lower()} {luck.choice(_OWNERS)}"


def domain(name: str) -> str:
    return "".join(word for word in name.lower().split()[:2] if word.isalpha()) + ".example"
