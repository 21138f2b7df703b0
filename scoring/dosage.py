"""The words that doses are made of, as the normaliser leaves them."""

from formatting.english.tables import word_set

DOSE_UNITS = word_set(
    "milligram microgram nanogram gram milliliter liter cc mil mils milliequivalent millimole unit tablet "
    "tablets tab tabs capsule capsules pill pills puff puffs drop drops spray sprays teaspoon tablespoon "
    "sachet sachets"
)
UNITS = DOSE_UNITS | word_set(
    "kilogram kilo kilos pound ounce stone deciliter micromole micromoles microliter microliters "
    "millimeter centimeter meter kilometer inch inches percent degree celsius centigrade fahrenheit "
    "mercury joule joules centigray"
)
TIME_UNITS = word_set(
    "seconds minute minutes hour hours day days week weeks fortnight month months year years"
)
SCHEDULES = word_set(
    "daily nightly hourly weekly biweekly fortnightly monthly yearly annually bedtime bid tid qid qd qod "
    "qhs hs qam qpm prn bd tds qds nocte mane"
)
FREQUENCIES = SCHEDULES | word_set("once twice thrice times every q stat alternate")


def is_number(word: str) -> bool:
    return word[:1].isdigit()
