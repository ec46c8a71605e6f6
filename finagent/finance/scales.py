"""The words that multiply a number, each with its power of ten."""

POWERS = {
    **dict.fromkeys(("k", "thousand", "grand"), 3),
    **dict.fromkeys(("lakh", "lakhs", "lac", "lacs"), 5),
    **dict.fromkeys(("m", "mm", "mn", "mln", "mil", "million"), 6),
    **dict.fromkeys(("cr", "crore", "crores"), 7),
    **dict.fromkeys(("b", "bn", "bln", "billion"), 9),
    **dict.fromkeys(("t", "tn", "trn", "trillion"), 12),
}
