"""Each broker's layout, with rows made up for these tests."""

import pytest

SCHWAB_POSITIONS = """
    "Positions for account Individual ...123 as of 09:00 PM ET, 2024/03/01"

    "Symbol","Description","Qty (Quantity)","Price","Mkt Val (Market Value)","Cost Basis","Security Type",
    "KO","COCA COLA CO","1,200","$60.00","$72,000.00","$61,000.50","Equity",
    "BRK/B","BERKSHIRE HATHAWAY CLASS B","2","$400.00","$800.00","$700.00","Equity",
    "912797AB1","US TREASURY BILL","5,000","$99.10","$4,955.00","$4,900.00","Fixed Income",
    "Cash & Cash Investments","--","--","--","$250.75","--","Cash and Money Market",
    "Account Total","--","--","--","$78,005.75","$66,600.50","--",
"""
SCHWAB = '"Date","Action","Symbol","Description","Quantity","Price","Fees & Comm","Amount"\n'
DEGIRO = "Date,Time,Value date,Product,ISIN,Description,FX,Change,,Balance,,Order Id\n"
ROBINHOOD = "Activity Date,Process Date,Settle Date,Instrument,Description,Trans Code,Quantity,Price,Amount,\n"

FILES = {
    "Schwab positions": (
        SCHWAB_POSITIONS,
        {
            "KO:NYSE": (1200, 61000.5, "USD"),
            "BRK.B:NYSE": (2, 700, "USD"),
            "912797AB1": (5000, 4900, "USD"),
            "CASH": (250.75, 250.75, "USD"),
        },
    ),
    "Schwab transactions": (
        SCHWAB + "07/01/2024,Reverse Split,GE,GENERAL ELECTRIC,2,,,\n"
        "07/01/2024,Reverse Split,369604103,GENERAL ELECTRIC XXXREVERSE SPLIT,-16,,,\n"
        "06/11/2024 as of 06/10/2024,Stock Split,NVDA,NVIDIA CORP,18,$120.00,,\n"
        "05/03/2024,Stock Merger,MSFT,MICROSOFT CORP,3,,,\n"
        "05/03/2024,Stock Merger,123456789,TARGETCO INC XXXMANDATORY MERGER,-30,,,\n"
        "04/05/2024,Buy to Close,KO 06/21/2024 65.00 C,CALL COCA COLA,1,$0.40,$0.65,-$40.65\n"
        "04/02/2024,Sell to Open,KO 06/21/2024 65.00 C,CALL COCA COLA,1,$1.00,$0.65,$99.35\n"
        "02/01/2024,Buy,TGTC,TARGETCO INC,30,$10.00,,-$300.00\n"
        "02/01/2024,Buy,GE,GENERAL ELECTRIC,16,$10.00,,-$160.00\n"
        '01/02/2024,Buy,NVDA,NVIDIA CORP,2,$500.00,$5.00,"-$1,005.00"\n'
        'Transactions Total,,,,,,,"-$1,406.30"\n',
        {"NVDA:NASDAQ": (20, 1005, "USD"), "GE:NYSE": (2, 160, "USD"), "MSFT:NASDAQ": (3, 300, "USD")},
    ),
    "Fidelity positions": (
        """
        Account Number,Account Name,Symbol,Description,Quantity,Last Price,Last Price Change,Current Value,\
Cost Basis Total,Average Cost Basis,Type
        Z11111111,Individual,SPAXX**,HELD IN MONEY MARKET,,,,$300.25,,,Cash,
        Z11111111,Individual,AAPL,APPLE INC,10.125,$200.00,+$1.00,$2025.00,$1500.00,$148.15,Cash,
        Z11111111,Individual,Pending Activity,,,,-$100.00,,,,

        "Prices may be delayed, and nothing here is advice, an offer, or a confirmation."

        "Date downloaded Mar-01-2024 9:00 p.m ET"
        """,
        {"AAPL:NASDAQ": (10.125, 1500, "USD"), "CASH": (200.25, 200.25, "USD")},
    ),
    "Fidelity history": (
        """
        Run Date,Account,Account Number,Action,Symbol,Description,Type,Currency,Price,Quantity,Commission,Fees,Amount
        06/10/2024,Individual,Z11111111,DISTRIBUTION NVIDIA CORP (NVDA) (Cash),NVDA,NVIDIA,Shares,USD,,27,,,3000
        03/04/2024,Individual,Z11111111,YOU SOLD NVIDIA CORP (NVDA) (Cash),NVDA,NVIDIA,Cash,USD,800,-1,,0.02,799.98
        02/05/2024,Individual,Z11111111,DIVIDEND RECEIVED BEST BUY TAX FREE (BBY) (Cash),BBY,BEST BUY,Cash,USD,,0,,,5
        01/02/2024,Individual,Z11111111,YOU BOUGHT NVIDIA CORP (NVDA) (Cash),NVDA,NVIDIA,Cash,USD,500,4,,,-2000
        """,
        {"NVDA:NASDAQ": (30, 1500, "USD")},
    ),
    "Vanguard, whose two tables are not added up": (
        """
        Account Number,Investment Name,Symbol,Shares,Share Price,Total Value,
        55555555,VANGUARD S&P 500 ETF,VOO,3,500,1500,
        55555555,VANGUARD TOTAL BOND MARKET ETF,BND,40,70,2800,


        Account Number,Trade Date,Transaction Type,Investment Name,Symbol,Shares,Share Price,Commission Fees,Net Amount,
        55555555,02/01/2024,Buy,VANGUARD S&P 500 ETF,,3.0,450.0,0.0,-1350.0,
        55555555,02/01/2024,Buy,VANGUARD TOTAL BOND MARKET ETF,BND,5.0,72.0,0.0,-360.0,
        55555555,02/01/2024,Sweep out,VANGUARD FEDERAL MONEY MARKET FUND,,0.0,1.0,0.0,1710.0,
        """,
        {"VOO:NYSEARCA": (3, 1350, "USD"), "BND:NASDAQ": (40, None, "USD")},
    ),
    "Vanguard UK, which lists each trade twice": (
        """
        Date,Details,Amount,Balance
        01/02/2024,"Bought 1,000 S&P 500 UCITS ETF (VUSA)",-70000,10
        02/02/2024,DIV: VUSA.XLON.GB @ GBP 0.2,200,210
        Balance,210

        Date,InvestmentName,TransactionDetails,Quantity,Price,Cost
        03/02/2024,S&P 500 UCITS ETF (VUSA),"Bought 1,000 S&P 500 UCITS ETF (VUSA)",1000,70,70000
        """,
        {"VUSA:LON": (1000, 70000, "GBP")},
    ),
    "Interactive Brokers query": (
        """
        "Buy/Sell","TradeDate","ISIN","Quantity","TradePrice","TradeMoney","CurrencyPrimary","IBCommission"
        "BUY","20240102","US1912161007","10","60","600","USD","-1"
        "SELL","20240103","","-500","1.1","-550","USD","-2"
        "SELL","20240203","US1912161007","-4","65","-260","USD","-1"
        """,
        {"KO:NYSE": (6, 360.6, "USD")},
    ),
    "Interactive Brokers statement": (
        """
        Statement,Header,Field Name,Field Value
        Statement,Data,Period,"January 1, 2024 - June 28, 2024"
        Account Information,Header,Field Name,Field Value
        Account Information,Data,Account,U1234567
        Account Information,Data,Account Type,Individual
        Trades,Header,DataDiscriminator,Asset Category,Currency,Symbol,Date/Time,Quantity,T. Price,Proceeds,\
Comm/Fee,Code
        Trades,Data,Order,Stocks,USD,NVDA,"2024-01-02, 10:00:00",3,500,-1500,-3,O
        Trades,Data,Order,Stocks,USD,NVDA,"2024-02-02, 10:00:00",-1,600,600,-1,C
        Trades,Data,ClosedLot,Stocks,USD,NVDA,2024-01-02,1,501,,,ST
        Trades,Data,Order,Stocks,USD,KO,"2024-03-02, 10:00:00",-5,60,300,-1,O
        Trades,SubTotal,,Stocks,USD,NVDA,,2,,-900,-4,
        Trades,Data,Order,Forex,USD,EUR.USD,"2024-01-02, 09:00:00","-1,000",1.1,1100,-2,
        Corporate Actions,Header,Asset Category,Currency,Report Date,Date/Time,Description,Quantity,Proceeds,Value
        Corporate Actions,Data,Stocks,USD,2024-06-10,"2024-06-07, 20:25:00",\
"NVDA(US67066G1040) Split 10 for 1 (NVDA, NVIDIA CORP, US67066G1040)",18,0,0
        Dividends,Header,Currency,Date,Description,Amount
        Dividends,Data,USD,2024-03-27,NVDA(US67066G1040) Cash Dividend USD 0.04 per Share,0.08
        Dividends,Data,Total,,,0.08
        Change in Dividend Accruals,Header,Asset Category,Currency,Symbol,Date,Quantity,Gross Amount
        Change in Dividend Accruals,Data,Stocks,USD,NVDA,2024-03-04,2,0.08
        """,
        {"NVDA:NASDAQ": (20, 1002, "USD"), "KO:NYSE": (-5, -299, "USD")},
    ),
    "Robinhood": (
        ROBINHOOD + "3/5/2024,3/5/2024,3/6/2024,F,Option Expiration for F 3/5/2024 Call $14.00,OEXP,1S,,,\n"
        "2/1/2024,2/1/2024,2/2/2024,F,F 3/5/2024 Call $14.00,BTO,1,$0.20,($20.03),\n"
        '1/2/2024,1/2/2024,1/4/2024,F,"Ford Motor\nCUSIP: 345370860",Buy,10,$5.00,($50.00),\n'
        "1/2/2024,1/2/2024,1/2/2024,,ACH Deposit,ACH,,,$100.00,\n"
        ',,,,,,,,,"For information only."\n',
        {"F:NYSE": (10, 50, "USD")},
    ),
    "Trading 212": (
        """
        Action,Time,ISIN,Ticker,No. of shares,Price / share,Currency (Price / share),Total,Currency (Total),ID
        Market buy,2024-01-02 10:00:00,GB00BH4HKS39,VOD,100,70.00,GBX,70.35,GBP,A1
        Market buy,2024-01-03 15:00:00,US67066G1040,NVDA,0.5,500.00,USD,197.30,GBP,A2
        Stock split open,2024-06-10 07:00:01,US67066G1040,NVDA,5,50.00,USD,197.30,GBP,A4
        Stock split close,2024-06-10 07:00:00,US67066G1040,NVDA,0.5,500.00,USD,197.30,GBP,A3
        Dividend (Tax exempted),2024-07-01 10:00:00,GB00BH4HKS39,VOD,100,4.00,GBX,4.00,GBP,
        """,
        {"VOD:LON": (100, 70.35, "GBP"), "NVDA:NASDAQ": (5, 197.3, "GBP")},
    ),
    "DEGIRO account, with a wrapped description and a fee in euros": (
        DEGIRO + "05-03-2024,16:00,05-03-2024,COCA-COLA,US1912161007,Sell 10 Coca-Cola,,USD,591.30,USD,0,b-2\n"
        ",,,,,STOCK@59.13 USD,,,,,,\n"
        "02-01-2024,16:00,02-01-2024,COCA-COLA,US1912161007,FX Credit,1.25,USD,1000.00,USD,0,a-1\n"
        "02-01-2024,16:00,02-01-2024,COCA-COLA,US1912161007,FX Debit,,EUR,-800.00,EUR,0,a-1\n"
        "02-01-2024,16:00,02-01-2024,COCA-COLA,US1912161007,DEGIRO Transaction Fee,,EUR,-1.60,EUR,0,a-1\n"
        "02-01-2024,16:00,02-01-2024,COCA-COLA,US1912161007,Buy 20 Coca-Cola@50 USD,,USD,-1000.00,USD,0,a-1\n"
        '02-01-2024,09:00,02-01-2024,SMALLCO,NL0000000001,"Koop 1.000 @ 1,125 EUR",,EUR,"-1125,00",EUR,0,c-3\n',
        {"KO:NYSE": (10, 501, "USD"), "NL0000000001": (1000, 1125, "EUR")},
    ),
    "DEGIRO transactions": (
        """
        Date,Time,Product,ISIN,Reference,Venue,Quantity,Price,,Local value,,Value,,Exchange rate,\
Transaction and/or third,,Total,,Order ID
        05-03-2024,16:00,COCA-COLA,US1912161007,NSY,XNAS,-5,60.0000,USD,300.00,USD,250.00,EUR,1.2,-2.00,EUR,248.00,EUR,b
        02-01-2024,16:00,COCA-COLA,US1912161007,NSY,XNAS,20,50.0000,USD,-1000.00,USD,-800.00,EUR,1.25,-2.00,EUR,-802.00,EUR,a
        """,
        {"KO:NYSE": (15, 601.5, "EUR")},
    ),
    "DEGIRO portfolio": (
        """
        Product,Symbol/ISIN,Amount,Closing,Local value,,Value in EUR
        CASH & CASH FUND & FTX CASH (EUR),,,,EUR,"12,50","12,50"
        COCA-COLA,US1912161007,15,"60,00",USD,"900,00","750,00"
        """,
        {"KO:NYSE": (15, None, "USD"), "CASH": (12.5, 12.5, "EUR")},
    ),
    "Zerodha, bought on one exchange and sold on the other": (
        """
        symbol,isin,trade_date,exchange,segment,series,trade_type,auction,quantity,price,trade_id,order_id
        INFY,INE009A01021,2024-01-02,NSE,EQ,EQ,buy,false,10.000000,1500.000000,101,1100000000000001
        INFY,INE009A01021,2024-02-02,BSE,EQ,A,sell,false,4.000000,1600.000000,102,1100000000000002
        TINYCO,INE000A01010,2024-02-02,NSE,EQ,EQ,buy,false,7.000000,12.500000,103,1100000000000003
        """,
        {"INFY:NSE": (6, 9000, "INR"), "TINYCO:NSE": (7, 87.5, "INR")},
    ),
}


@pytest.mark.parametrize(("text", "held"), FILES.values(), ids=FILES)
def test_a_brokers_file_gives_its_holdings_once_and_survives_an_export(portfolio, text, held):
    run = portfolio.load(text)
    assert run.status == 0, run.err
    assert "NOT understood" not in run.out, run.err
    assert portfolio.held() == held
    assert "added nothing" in portfolio.load(text).out
    rows, exported = portfolio.rows(), portfolio("export").out
    assert "added nothing" in portfolio.load(exported).out
    portfolio("undo")
    assert portfolio.rows() == []
    portfolio.load(exported)
    assert portfolio.rows() == rows


def test_a_file_of_several_schwab_accounts_keeps_them_apart(portfolio):
    header = "Symbol,Qty (Quantity),Cost Basis\n"
    portfolio.load(
        f'"Positions for All-Accounts as of 09:00 PM ET, 03/01/2024"\n\nIndividual ...123\n{header}KO,5,$300\n'
        f"Account Total,--,$300\n\nRoth IRA ...456\n{header}KO,7,$420\n"
    )
    assert [(x["account"], x["quantity"]) for x in portfolio.rows()] == [
        ("Individual ...123", 5),
        ("Roth IRA ...456", 7),
    ]
    unnamed = SCHWAB + "04/01/2024,Buy,KO,COCA COLA,1,$60.00,,-$60.00\n"
    assert "Give --account: Individual ...123, Roth IRA ...456" in portfolio.load(unnamed).err
    portfolio.load(unnamed, name="Roth_IRA_XXX456_Transactions_20240402.csv")
    assert [x["quantity"] for x in portfolio.rows()] == [5, 8]


@pytest.mark.parametrize("positions_first", [True, False])
def test_positions_include_earlier_trades_and_later_ones_add_to_them(portfolio, positions_first):
    trades = SCHWAB + "04/01/2024,Buy,KO,COCA COLA,1,$60.00,,-$60.00\n02/01/2024,Buy,KO,COCA COLA,100,$58,,-$5800\n"
    for text in (SCHWAB_POSITIONS, trades)[:: 1 if positions_first else -1]:
        portfolio.load(text)
    held = portfolio.held()
    assert held["KO:NYSE"] == (1201, 61060.5, "USD")
    assert held["CASH"][0] == 190.75


SAMPLES = {
    "avanza_transactions": (4, {"SPGI:NYSE": (2, 7104.41, "SEK")}),
    "degiro_account": (9, {"VICI:NYSE": (1, 34.96, "USD"), "IWDA:AMS": (7, 381.77, "EUR")}),
    "fidelity_statement_positions": (7, {"AAPL:NASDAQ": (100, 14000, "USD"), "CASH": (15678.89, 15678.89, "USD")}),
    "fidelity_transactions_2019": (5, {"USFD": (178, 5432.1, "USD")}),
    "ibkr_flex_dividends": (0, {}),
    "ibkr_flex_trades": (2, {"US9220427424": (323, 31583.53, "USD"), "CH0111762537": (7, 1983.9, "CHF")}),
    "ibkr_transaction_history": (1, {"CNX1": (2, 2001.5, "GBP")}),
    "schwab_positions": (4, {"BND:NASDAQ": (36.8179, 1801.19, "USD"), "CASH": (500.21, 500.21, "USD")}),
    "schwab_transactions": (20, {"AVGO:NASDAQ": (10, 1680, "USD")}),
    "trading212_transactions": (3, {"CSCO:NASDAQ": (0.029053, 1.33, "EUR")}),
    "trading212_transactions_2026": (0, {}),
    "vanguard_uk_transactions": (4, {"FOO:LON": (1550, 14982.06, "GBP"), "BAR:LON": (293, 29845.42, "GBP")}),
    "vanguard_us_positions_and_transactions": (6, {"VT:NYSEARCA": (10, 703.3, "USD")}),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_other_peoples_samples(portfolio, recordings, name):
    run = portfolio("import", recordings / "brokers" / f"{name}.csv")
    assert run.status == 0
    assert ("4 rows NOT understood" in run.out) if name == "trading212_transactions" else ("NOT" not in run.out)
    count, some = SAMPLES[name]
    held = portfolio.held()
    assert len(held) == count
    assert {symbol: held[symbol] for symbol in some} == some
