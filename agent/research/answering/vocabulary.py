"""The words that numbers are written with."""

_UP_TO_TWENTY = """zero one two three four five six seven eight nine ten
    eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth
    eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"""
_MONTHS = "january february march april may june july august september october november december"
_TWO_ONWARDS = (
    "zwei drei vier fünf sechs sieben acht neun zehn elf zwölf",
    "deux trois quatre cinq six sept huit neuf dix onze douze",
    "dos tres cuatro cinco seis siete ocho nueve diez",
    "dois três quatro cinco seis sete oito nove dez",
    "due tre quattro cinque sei sette otto nove dieci",
    "два три четыре пять шесть семь восемь девять десять",
    "二 三 四 五 六 七 八 九 十",
    "两",
)

MONTH_NAMES = _MONTHS.split()
MONTHS = frozenset(MONTH_NAMES)

NUMBER_WORDS = {
    **{word: number for number, word in enumerate(_UP_TO_TWENTY.split())},
    **{word: 10 * number for number, word in enumerate(_TENS.split(), 2)},
}

IMPLIED = {
    **{word: number for words in _TWO_ONWARDS for number, word in enumerate(words.split(), 2)},
    **{word: number for words in (_ORDINALS, _MONTHS) for number, word in enumerate(words.split(), 1)},
    **{word[:3]: number for number, word in enumerate(_MONTHS.split(), 1)},
    **{"once": 1, "single": 1, "twice": 2, "both": 2, "pair": 2, "double": 2, "triple": 3, "decade": 10, "dozen": 12},
    **{"half": 50, "quarter": 25, "century": 100, "hundred": 100, "thousand": 1_000, "million": 10**6},
}
"""A source may say these where an answer has digits. An answer that says them makes no numeric claim."""

HEDGES = (
    r"about|around|roughly|approx\w*\.?|nearly|almost|some|over|under|than|least|up to|close to|circa|c\.|estimated"
    r"|etwa|rund|knapp|environ|aproximadamente|cerca de|unos|около"
)

MINUS_WORDS = "minus|below|negative|los[st]|f[ae]ll|drop|declin|decreas|down|deficit|shr[aiu]nk|less|lower|reduc"

SCALES = {
    r"hundred": 1e2,
    r"thousand|(?<=\d)k|тыс\w*|千": 1e3,
    r"万|萬": 1e4,
    r"lakhs?": 1e5,
    r"mill?i[oó]n\w*|millones|milh\w+|Mio|млн|миллион\w*|(?<=[$€£][\d.]+)m|(?<=\d)(?-i:M)": 1e6,
    r"crores?": 1e7,
    r"亿|億": 1e8,
    r"billions?|bn|mill?iard\w*|Mrd|млрд|миллиард\w*|(?<=[$€£][\d.]+)b|(?<=\d)(?-i:B)": 1e9,
    r"trillions?|tn": 1e12,
}

UNITS: dict[str, dict[str, float]] = {
    "time": {
        "microseconds?|µs": 1e-6,
        "milliseconds?|ms": 1e-3,
        "seconds?|secs?|s": 1,
        "minutes?|mins?": 60,
        "hours?|h": 3_600,
        "days?": 86_400,
        "weeks?": 604_800,
        "months?": 2_629_800,
        "years?": 31_557_600,
    },
    "data": {
        "bits?": 1 / 8,
        "bytes?": 1,
        "kilobytes?|ki?b": 2**10,
        "megabytes?|mi?b": 2**20,
        "gigabytes?|gi?b": 2**30,
        "terabytes?|ti?b": 2**40,
    },
    "length": {
        "millimet(?:er|re)s?|mm": 1e-3,
        "centimet(?:er|re)s?|cm": 1e-2,
        "met(?:er|re)s?|m": 1,
        "kilomet(?:er|re)s?|km": 1e3,
        "inch(?:es)?": 0.0254,
        "feet|foot|ft": 0.3048,
        "miles?|mi": 1609.344,
    },
    "mass": {"milligrams?|mg": 1e-6, "grams?|g": 1e-3, "kilograms?|kg": 1, "tonnes?": 1e3, "pounds?|lbs?": 0.45359237},
    "power": {"watts?|w": 1, "kilowatts?|kw": 1e3, "megawatts?|mw": 1e6, "gigawatts?|gw": 1e9},
    "frequency": {"hertz|hz": 1, "khz": 1e3, "mhz": 1e6, "ghz": 1e9},
    "temperature": {"° ?c|degrees celsius": 1, "° ?f|degrees fahrenheit": 1.8},
    "share": {"%|per ?cent": 0.01},
}
"""So that 5 minutes can be told from 5 seconds, and found in 300 seconds."""
