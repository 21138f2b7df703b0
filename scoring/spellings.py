"""What the normaliser counts as the same words. Each table maps a way of writing to the one that is kept."""

from formatting.english import tables
from formatting.english.tables import word_set


def pairs(table: str) -> dict[str, str]:
    """Reads `kept = other, other; ...` into a mapping from each other spelling to the kept one."""
    rows = (row.split("=") for row in table.split(";"))
    return {other.strip(): kept.strip() for kept, others in rows for other in others.split(",")}


# "er" is not here: in a clinic it is more often the emergency room, or extended release. Nor is "mm",
# which the normaliser drops unless it follows a number.
HESITATIONS = word_set("uh uhh uhm huh um umm ummm erm ah ahh eh hm hmm hmmm mmm mhm mmhm mmhmm")

# Left out on both sides without regard to context, so that neither engine gains from how it writes them.
# Symbols such as "percent sign" are words of the report, and stay.
COMMANDS = [phrase for mark, phrases in tables.COMMANDS.items() if mark not in "/%&+=" for phrase in phrases]

SYMBOLS = {
    "%": "percent", "&": "and", "+": "plus", "±": "plus or minus", "°": "degree", "=": "equals", "@": "at",
    "<": "less than", ">": "greater than", "≤": "less than or equal to", "≥": "greater than or equal to",
    "×": "x", "#": "number",
}  # fmt: skip

CONTRACTIONS = {"n't": "not", "'m": "am", "'re": "are", "'ve": "have", "'ll": "will", "'d": "would"}

WORDS = pairs("""
    can not = can't, cant, cannot; will not = won't, wont; shall not = shan't; is not = ain't, isnt;
    do not = dont; does not = doesnt; did not = didnt; are not = arent; was not = wasnt; were not = werent;
    has not = hasnt; have not = havent; had not = hadnt; could not = couldnt; should not = shouldnt;
    would not = wouldnt; do not know = dunno; i am = im; i have = ive; let us = let's; it is = it's;
    that is = that's, thats; he is = he's; she is = she's; there is = there's; here is = here's;
    what is = what's; who is = who's; where is = where's; how is = how's; when is = when's;
    everything is = everything's; nothing is = nothing's; something is = something's;
    going to = gonna; want to = wanna; got to = gotta; kind of = kinda; sort of = sorta; let me = lemme;
    give me = gimme; out of = outta; because = cuz, coz; until = til, till; okay = ok, okey; oh = ohh;
    yeah = yea, yah, yeh; yep = yup; mom = mum; moms = mums; doctor = dr; mister = mr; missus = mrs;
    versus = vs; et cetera = etc, etcetera; follow up = followup; follow ups = followups;
    check up = checkup; work up = workup; x ray = xray; x rays = xrays; heart burn = heartburn;
    gall bladder = gallbladder; light headed = lightheaded; light headedness = lightheadedness;
    health care = healthcare; any more = anymore; any time = anytime; every day = everyday;
    pain killer = painkiller; pain killers = painkillers; e mail = email; post op = postop; pre op = preop;
    time frame = timeframe; water works = waterworks; ear drum = eardrum; ear ache = earache;
    mid day = midday; work out = workout; co workers = coworkers; co codamol = cocodamol;
    in to = into; on to = onto;
    lymphedema = lymphoedema; myxedema = myxoedema; papilledema = papilloedema;
    milligram = mg, mgs, milligrams, milligramme, milligrammes; microgram = mcg, ug, μg, micrograms;
    gram = gm, grams, gramme, grammes; kilogram = kg, kgs, kilograms; nanogram = ng, nanograms;
    milliliter = ml, mls, milliliters; deciliter = dl, deciliters; liter = liters; cc = ccs;
    centimeter = cm, centimeters; millimeter = millimeters; meter = meters; kilometer = km, kilometers;
    milliequivalent = meq, milliequivalents; millimole = mmol, millimoles; unit = units;
    international unit = iu; millimeter of mercury = mmhg; pound = lb, lbs, pounds; ounce = oz, ounces;
    degree = degrees; beats per minute = bpm; teaspoon = tsp, teaspoons; tablespoon = tbsp, tablespoons
""")

# Short forms that are units only after a number.
UNITS_AFTER_NUMBERS = pairs("""
    millimeter = mm; gram = g; liter = l; hours = h, hr, hrs; minutes = min, mins; seconds = sec, secs;
    weeks = wk, wks; years = yr, yrs; feet = ft; over = slash
""")

PHRASES = pairs("""
    alright = all right; percent = per cent; has been = is been; has got = is got; had been = would been;
    millimeter of mercury = millimeter hg; degree fahrenheit = degree f; degree celsius = degree c
""")

# Spelled letters are joined. "a" and "i" are also words, so at either end they join only in these.
ACRONYMS = word_set(
    "abg ace acl acth adhd adl aicd alt am ana ap asa asd ast av bmi cva cta dka dna ecg egd gi hba ibd "
    "ibs icd icu id im inr iq iu iud iv ivc ivf lima mca mi mra mri mrsa pa pca pci pda perrla ppi psa "
    "ptca ra rca rna ssri sti tia ua uri uti eomi bid tid qid qam cea ima ivp"
)

# British medical spellings are made of a few stems, where everyday words need a list.
BRITISH_STEMS = pairs("""
    hem = haem; emi = aemi; anesth = anaesth; esthesi = aesthesi; ped = paed; gynec = gynaec; cec = caec;
    fec = faec; etiol = aetiol; rrhea = rrhoea;
    pnea = pnoea; pneic = pnoeic; fet = foet; celia = coelia; leuko = leuco; sulf = sulph
""")
# These only open a word or follow its "o": "angioedema" and "gastroesophageal" are American already.
BRITISH_OPENINGS = ("oesophag", "oedem", "oestr")
