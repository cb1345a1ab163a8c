"""What signs and abbreviations stand for. Each entry lists its readings, the likeliest first.

"(s)" marks a plural ending.
"""

SIGNS = {
    "%": "percent",
    "&": "and",
    "+": "plus",
    "=": "equals",
    "@": "at",
    "#": "number, hash",
    "°": "degree(s)",
    "\N{MULTIPLICATION SIGN}": "times",
    "÷": "divided by",
    "$": "dollar(s)",
    "£": "pound(s)",
    "€": "euro(s)",
}

ABBREVIATIONS = {
    "approx": "approximately",
    "ave": "avenue",
    "blvd": "boulevard",
    "dept": "department",
    "dr": "doctor, drive",
    "etc": "et cetera",
    "jr": "junior",
    "mr": "mister",
    "mt": "mount",
    "prof": "professor",
    "rd": "road",
    "sr": "senior",
    "st": "saint, street",
    "vs": "versus",
    "w/": "with",
    "w/o": "without",
}

# Read so wherever they stand.
UNITS = {
    "°c": "degree(s) celsius, degree(s) c., degree(s)",
    "°f": "degree(s) fahrenheit, degree(s) f., degree(s)",
    "cm": "centimeter(s)",
    "db": "decibel(s), d.b.",
    "ft": "feet, foot",
    "gb": "gigabyte(s), gig(s)",
    "ghz": "gigahertz",
    "hr": "hour(s), h.r.",
    "hrs": "hours",
    "hz": "hertz",
    "kg": "kilogram(s), kilo(s)",
    "khz": "kilohertz",
    "km": "kilometer(s)",
    "km/h": "kilometer(s) per hour, kilometer(s) an hour",
    "kw": "kilowatt(s)",
    "kwh": "kilowatt hour(s)",
    "lb": "pound(s)",
    "lbs": "pounds",
    "mb": "megabyte(s), meg(s)",
    "mg": "milligram(s)",
    "mhz": "megahertz",
    "min": "min, minute(s)",
    "mins": "minutes, mins",
    "ml": "milliliter(s), m.l.",
    "mm": "millimeter(s)",
    "mph": "mile(s) per hour, mile(s) an hour, m.p.h.",
    "oz": "ounce(s), oz",
    "sec": "sec, second(s)",
    "secs": "seconds, secs",
    "tbsp": "tablespoon(s)",
    "tsp": "teaspoon(s)",
}

# Words or letters in their own right, so units only straight after a number.
UNITS_AFTER_NUMBER = {
    "a": "a., amp(s)",
    "am": "a.m.",
    "c": "c., degree(s) celsius, degree(s)",
    "f": "f., degree(s) fahrenheit, degree(s)",
    "g": "g., gram(s)",
    "h": "hour(s), h.",
    "k": "k., thousand, kelvin",
    "l": "liter(s), l.",
    "m": "meter(s), m.",
    "ma": "milliamp(s)",
    "min": "minute(s)",
    "ms": "millisecond(s)",
    "s": "second(s), s.",
    "sec": "second(s)",
    "v": "volt(s), v.",
    "w": "watt(s), w.",
    "x": "times, x.",
}

# In capitals these are stressed, not spelled out.
_SHOUTED = """add all and are at big by can dim do end fan for get go hey hi hot how if in is low
    max me mid mix my new no not now of off oh on one or out put red run say set six ten the to top
    two up we yes you"""
SHOUTED = frozenset(_SHOUTED.split())


def expand(entry: str, singular: bool = False) -> list[tuple[str, ...]]:
    endings = ("",) if singular else ("s", "")  # "a 12 volt lamp" is singular too
    forms = (form.replace("(s)", ending) for ending in endings for form in entry.split(", "))
    return list(dict.fromkeys(tuple(form.split()) for form in forms))
