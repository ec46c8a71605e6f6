"""Round exchange rates, for a floor on a company's size and for the sample market. No amount is converted at them."""

from finagent.market import currencies


def table(text: str) -> dict[str, float]:
    words = text.split()
    return dict(zip(words[::2], map(float, words[1::2]), strict=True))


# Units for one US dollar.
PEGGED = table("""
    USD 1  AED 3.6725  AWG 1.79  BBD 2  BHD 0.376  BMD 1  BSD 1  BZD 2  DJF 177.7  ERN 15  HKD 7.8  JOD 0.709
    KWD 0.307  KYD 0.833  MOP 8.03  OMR 0.3845  PAB 1  QAR 3.64  SAR 3.75  XCD 2.7  XCG 1.79  ANG 1.79  SVC 8.75
""")
FLOATING = table("""
    EUR 0.86  GBP 0.75  JPY 153  CHF 0.8  CAD 1.38  AUD 1.5  NZD 1.72  CNY 7.05  INR 90  SGD 1.29  KRW 1450  TWD 31.4
    SEK 9.3  NOK 10.1  DKK 6.42  PLN 3.62  CZK 20.8  HUF 330  RON 4.38  ISK 127  TRY 43  RUB 80  UAH 42  BGN 1.68
    BRL 5.4  MXN 18.1  ARS 1450  CLP 915  COP 3800  PEN 3.37  UYU 39  ZAR 16.8  NGN 1450  EGP 47.5  KES 129  MAD 9.2
    ILS 3.2  THB 31.6  MYR 4.1  IDR 16700  PHP 59  VND 26300  PKR 280  BDT 122  LKR 309  NPR 144  KZT 515  GEL 2.7
    AFN 66  ALL 82  AMD 381  AOA 915  AZN 1.7  BAM 1.68  BIF 2960  BND 1.29  BOB 6.9  BTN 90  BWP 13.5  BYN 2.95
    CDF 2250  CRC 500  CUP 24  CVE 95  DOP 63  DZD 130  ETB 155  FJD 2.28  FKP 0.75  GHS 11.3  GIP 0.75  GMD 73
    GNF 8700  GTQ 7.66  GYD 209  HNL 26.3  HTG 131  IQD 1310  IRR 42000  JMD 160  KGS 87  KHR 4010  KMF 423  KPW 900
    LAK 21600  LBP 89500  LRD 178  LSL 16.8  LYD 5.42  MDL 16.9  MGA 4500  MKD 53  MMK 2100  MNT 3550  MRU 39.8
    MUR 46  MVR 15.4  MWK 1735  MZN 64  NAD 16.8  NIO 36.8  PGK 4.25  PYG 6750  RSD 101  RWF 1455  SBD 8.2  SCR 14.3
    SDG 600  SHP 0.75  SLE 23  SOS 571  SRD 38.5  SSP 4600  STN 21  SYP 11000  SZL 16.8  TJS 9.2  TMT 3.5  TND 2.93
    TOP 2.4  TTD 6.78  TZS 2470  UGX 3570  UZS 12050  VES 280  VUV 121  WST 2.78  XAF 564  XOF 564  XPF 102.6  YER 238
    ZMW 23  ZWG 26
""")


def roughly(dollars: float, currency: str) -> float:
    """A round sum of about that worth."""
    return float(f"{dollars * (per_dollar(currency) or 1):.2g}")


def per_dollar(currency: str) -> float | None:
    whole = currencies.major(currency)
    level = PEGGED.get(whole) or FLOATING.get(whole)
    return level and level / currencies.to_major(1, currency)
