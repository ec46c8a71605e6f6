"""Round levels that the made-up prices wander around, so that a demo looks believable. None is a market quote."""

from finagent.market.rough_rates import table

# In US dollars.
COINS = table("""
    BTC 90000  ETH 3100  BNB 860  SOL 135  XRP 2  ADA 0.4  DOGE 0.14  TRX 0.28  AVAX 13  DOT 2  LINK 13  LTC 80  BCH 560
    XLM 0.23  XMR 400  SHIB 0.000008  PEPE 0.000004  UNI 5.5  ATOM 2.1  ETC 13  TON 1.6  SUI 1.5  NEAR 1.6  AAVE 180
    HBAR 0.12  ALGO 0.12  MATIC 0.12  POL 0.12  FIL 1.4  ZEC 400  APT 1.7  ARB 0.2  ICP 3.2  VET 0.011  CRO 0.1
    XTZ 0.5
""")
STABLECOINS = frozenset({"USDT", "USDC", "DAI"})

# By Yahoo's spelling, in the listing's own unit.
LEVELS = table("""
    ^GSPC 6800  ^DJI 48000  ^IXIC 23200  ^NDX 25300  ^RUT 2500  ^NYA 22000  ^VIX 17  ^SOX 7000  ^OEX 3400  ^DJT 17300
    ^SP400 3300  ^RUI 3700  ^RUA 3850  ^SP600 1500  DX-Y.NYB 99  ^GSPTSE 31400  ^BVSP 160000  ^MXX 64000
    ^MERV 3000000  ^FTSE 9750  ^FTMC 22100  ^GDAXI 24200  ^MDAXI 30000  ^FCHI 8100  ^STOXX50E 5720
    ^STOXX 580  ^IBEX 16900  FTSEMIB.MI 44000  ^AEX 945  ^SSMI 13000  ^OMX 2820  ^BFX 5000  ^ATX 5150  ^OMXC25 1760
    ^OMXH25 5550  PSI20.LS 8100  ^ISEQ 12900  OSEBX.OL 1640  XU100.IS 11300  WIG20.WA 3100  ^TA125.TA 3600
    ^TASI.SR 10600  ^J203.JO 114000  ^N225 50200  ^HSI 25800  ^HSCE 8950  000001.SS 3900  399001.SZ 13200
    000300.SS 4580  ^BSESN 85000  ^NSEI 26000  ^NSEBANK 59200  ^CNXIT 38300  ^CNX100 26500  ^NSMIDCP 69000
    ^INDIAVIX 12  ^KS11 4100  ^TWII 28000  ^STI 4570  ^AXJO 8650  ^AORD 8950  ^NZ50 13400  ^JKSE 8650  ^KLSE 1640
    ^SET.BK 1260  ^FTAS 5250  ^TECDAX 3570  ^CRSLDX 23700
    ^IRX 3.6  ^FVX 3.7  ^TNX 4.15  ^TYX 4.8
    GC=F 4250  SI=F 62  PL=F 1800  PA=F 1600  HG=F 5.4  CL=F 60  BZ=F 63  NG=F 4.1  HO=F 2.2  RB=F 1.8
    ZC=F 442  ZW=F 525  ZS=F 1075  KC=F 360  SB=F 15  CT=F 64  CC=F 6000  LE=F 228  HE=F 84
    ES=F 6830  YM=F 48200  NQ=F 25400  RTY=F 2515  ZN=F 112  ZB=F 115
    SPY 680  VOO 625  IVV 683  QQQ 617  VTI 335  DIA 481  IWM 250  GLD 392  IAU 80  SLV 56  BND 74  AGG 100  TLT 88
""")
# Funds and futures that move with something else.
TRACKS = {
    **dict.fromkeys(("SPY", "VOO", "IVV", "VFIAX", "FXAIX", "ES=F"), "^GSPC"),
    **dict.fromkeys(("QQQ", "QQQM", "NQ=F"), "^NDX"),
    **dict.fromkeys(("DIA", "YM=F"), "^DJI"),
    **dict.fromkeys(("IWM", "RTY=F"), "^RUT"),
    **dict.fromkeys(("GLD", "IAU"), "GC=F"),
    **dict.fromkeys(("^IRX", "^FVX", "^TYX"), "^TNX"),
    "SLV": "SI=F",
    "BZ=F": "CL=F",
}
