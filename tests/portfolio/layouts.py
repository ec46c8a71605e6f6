"""Made-up files in more brokers' layouts, each with its broker and the holdings that it gives."""

OFX = """OFXHEADER:100
DATA:OFXSGML
VERSION:102

<OFX><INVSTMTMSGSRSV1><INVSTMTTRNRS><INVSTMTRS><DTASOF>20240628120000<CURDEF>USD
<INVACCTFROM><BROKERID>example.com<ACCTID>4455</INVACCTFROM><INVTRANLIST><DTSTART>20240101<DTEND>20240628
<INVBANKTRAN><STMTTRN><TRNTYPE>CREDIT<DTPOSTED>20240102<TRNAMT>3000.00<FITID>1</STMTTRN><SUBACCTFUND>CASH</INVBANKTRAN>
<BUYSTOCK><INVBUY><INVTRAN><FITID>2<DTTRADE>20240103</INVTRAN><SECID><UNIQUEID>191216100<UNIQUEIDTYPE>CUSIP</SECID>
<UNITS>20<UNITPRICE>60.00<COMMISSION>5.00<TOTAL>-1205.00</INVBUY><BUYTYPE>BUY</BUYSTOCK>
<SELLSTOCK><INVSELL><INVTRAN><FITID>3<DTTRADE>20240205</INVTRAN><SECID><UNIQUEID>191216100<UNIQUEIDTYPE>CUSIP</SECID>
<UNITS>-10<UNITPRICE>62.00<TOTAL>620.00</INVSELL><SELLTYPE>SELL</SELLSTOCK>
<REINVEST><INVTRAN><FITID>4<DTTRADE>20240401</INVTRAN><SECID><UNIQUEID>191216100<UNIQUEIDTYPE>CUSIP</SECID>
<INCOMETYPE>DIV<TOTAL>-6.00<UNITS>0.1<UNITPRICE>60.00</REINVEST>
<SPLIT><INVTRAN><FITID>5<DTTRADE>20240501</INVTRAN><SECID><UNIQUEID>191216100<UNIQUEIDTYPE>CUSIP</SECID>
<OLDUNITS>10.1<NEWUNITS>20.2<NUMERATOR>2.000<DENOMINATOR>1.000</SPLIT>
</INVTRANLIST><INVPOSLIST><POSSTOCK><INVPOS><SECID><UNIQUEID>191216100<UNIQUEIDTYPE>CUSIP</SECID>
<POSTYPE>LONG<UNITS>20.2<UNITPRICE>30.00<MKTVAL>606.00</INVPOS></POSSTOCK></INVPOSLIST>
<INVBAL><AVAILCASH>2415.00<MARGINBALANCE>0</INVBAL></INVSTMTRS></INVSTMTTRNRS></INVSTMTMSGSRSV1>
<SECLISTMSGSRSV1><SECLIST><STOCKINFO><SECINFO><SECID><UNIQUEID>191216100<UNIQUEIDTYPE>CUSIP</SECID>
<SECNAME>COCA COLA &amp; CO<TICKER>KO</SECINFO></STOCKINFO></SECLIST></SECLISTMSGSRSV1></OFX>
"""
FREETRADE = """\
Title,Type,Timestamp,Account Currency,Total Amount,Buy / Sell,Ticker,ISIN,Price per Share in Account Currency,\
Stamp Duty,Quantity,Instrument Currency,Price per Share,FX Rate,FX Fee (BPS),FX Fee Amount
Tesco,ORDER,2024-02-23T15:00:00Z,GBP,281.40,BUY,TSCO,GB00BLGZ9862,2.80,1.40,100,GBP,2.80,,0,
Apple,ORDER,2024-02-23T15:00:00Z,GBP,144.56,BUY,AAPL,US0378331005,144,0,1,USD,180,1.25,39,0.56
March Statement,MONTHLY_STATEMENT,2024-04-01T00:00:00Z,,,,,,,,,,,,,
Apple,DIVIDEND,2024-05-16T15:00:00Z,GBP,0.17,,AAPL,US0378331005,,,1,USD,,,0,0
"""
ETORO = """\
Date,Type,Details,Amount,Units,Realized Equity Change,Balance,Position ID,Asset type
02/01/2024 10:00:00,Deposit,,2000.00,-,2000.00,2000.00,-,
03/01/2024 15:00:00,Open Position,NVDA/USD,500.00,1.25,0,1500.00,71,Stocks
03/01/2024 15:05:00,Open Position,KO/USD,120.00,2,0,1380.00,72,Stocks
15/01/2024 10:00:00,Dividend,KO/USD,4.60,-,4.60,1384.60,72,Stocks
16/02/2024 15:00:00,Position closed,KO/USD,130.00,2,10,1514.60,72,Stocks
17/02/2024 15:00:00,Position closed,NVDA/USD,700.00,1,300,2214.60,12,Stocks
10/06/2024 07:00:00,corp action: Split,NVDA/USD 10:1,0.00,-,0,2214.60,71,Stocks
"""
MERRILL = """\
Trade Date,Account #,Type,Description 1 ,Description 2,Symbol/CUSIP #,Quantity,Price ($),Amount ($)
4/2/2025,12A-34567,SecurityTransactions,Reinvestment Share(s),COCA COLA REINV AMT $48.00 REINV SHRS .8,KO,0.8,--,0.00
4/1/2025,12A-34567,Other,Reinvestment Program,COCA COLA,KO,--,--,(48.00)
4/1/2025,12A-34567,DividendAndInterest,Dividend,COCA COLA HOLDING 100,KO,--,--,48.00
2/18/2025,12A-34567,SecurityTransactions,Option Purchase,CALL KO,KO#B2025C700000,2,0.10,(21.30)
1/22/2025,12A-34567,Other,Deposit,ML BANK DEPOSIT PROGRAM,990000001,198,--,(198.00)
1/21/2025,12A-34567,SecurityTransactions,Option Sale,CALL KO,KO#B2025C700000,-2,1.00,198.70
1/2/2025,12A-34567,SecurityTransactions,Purchase ,COCA COLA,KO,100,60.00,"(6,000.00)"
"""
ETRADE = """\
For Account:,#####4321

TransactionDate,TransactionType,SecurityType,Symbol,Quantity,Amount,Price,Commission,Description
03/28/24,Dividend,MF,VTSAX,0.5,-60.00,0,0,REINVEST PRICE $ 120.00
03/28/24,Dividend,MF,VTSAX,0,60.00,0,0,PAY
01/16/24,Bought,MF,VTSAX,100,-11500.00,115,0,TOTAL STOCK MARKET
"""
YAHOO = """\
Symbol,Current Price,Date,Time,Change,Open,High,Low,Volume,Trade Date,Purchase Price,Quantity,Commission,High Limit,\
Low Limit,Comment
AAPL,200.0,2025/03/14,16:00 EDT,1.5,199.0,201.0,198.0,51000000,20240116,150.5,10,1.0,,,
MSFT,400.0,2025/03/14,16:00 EDT,1.5,399.0,401.0,398.0,21000000,,,,,,,
"""

FILES = {
    "OFX": (OFX, {"KO:NYSE": (20.2, 608.5, "USD"), "CASH": (2415, 2415, "USD")}),
    "Freetrade": (FREETRADE, {"TSCO:LON": (100, 281.4, "GBP"), "AAPL:NASDAQ": (1, 144.56, "GBP")}),
    "eToro": (ETORO, {"NVDA:NASDAQ": (12.5, 500, "USD")}),
    "Merrill": (MERRILL, {"KO:NYSE": (100.8, 6048, "USD")}),
    "E*TRADE": (ETRADE, {"VTSAX:MUTF": (100.5, 11560, "USD")}),
    "E*TRADE, with an option under its share's ticker": (
        "Account Activity for Joint -4321 from 2025-01-01 to 2025-03-31\n\n"
        "Activity/Trade Date,Transaction Date,Settlement Date,Activity Type,Description,Symbol,Cusip,Quantity #,"
        "Price $,Amount $,Commission\n"
        "02/18/25,02/18/25,02/19/25,Sold Short,CALL KO   06/20/25   70.000,KO,--,-1.0,1.25,124.35,0.65\n"
        "01/14/25,01/14/25,01/15/25,Bought,COCA COLA CO UNSOLICITED TRADE,KO,--,100.0,60.5,-6050.0,0.0\n",
        {"KO:NYSE": (100, 6050, "USD"), "KO250620C00070000": (-1, -124.35, "USD")},
    ),
    "E*TRADE, positions": (
        "Symbol,Last Price $,Change $,Change %,Quantity,Price Paid $,Day's Gain $,Total Gain $,Value $\n"
        "KO,60.50,0.5,0.8,10,55.25,5,52.5,605\nCASH,,,,,,,,95.5\nTOTAL,,,,,552.5,5,52.5,700.5\n",
        {"KO:NYSE": (10, 552.5, "USD"), "CASH": (95.5, 95.5, "USD")},
    ),
    "Yahoo": (YAHOO, {"AAPL:NASDAQ": (10, 1506, "USD")}),
    "Yahoo, with an undated lot": (
        YAHOO + "KO,60.0,2025/03/14,16:00 EDT,0.5,59.5,61.0,59.0,11000000,,55.0,20,,,,\n",
        {"AAPL:NASDAQ": (10, 1506, "USD"), "KO:NYSE": (20, 1100, "USD")},
    ),
    "Revolut": (
        "Date,Ticker,Type,Quantity,Price per share,Total Amount,Currency,FX Rate\n"
        "2022-01-14T15:00:00Z,KO,BUY - MARKET,10,$60,$600,USD,1.1\n"
        "2022-04-01T15:00:00Z,KO,DIVIDEND,,,USD 3.74,USD,1.1\n"
        "2023-09-09T09:21:25Z,KO,TRANSFER FROM REVOLUT TRADING LTD TO REVOLUT SECURITIES EUROPE UAB,10,,$0,USD,1.1\n",
        {"KO:NYSE": (10, 600, "USD")},
    ),
    "Revolut crypto": (
        "Symbol,Type,Quantity,Price,Value,Fees,Date\n"
        'STX,Buy,100,€1.50,€150.00,€1.25,"Feb 9, 2024, 9:46:02 AM"\n'
        'STX,Stake,100,€1.60,€160.00,€0.00,"Feb 19, 2024, 9:46:02 AM"\n'
        'STX,Staking reward,0.25,,,,"Mar 19, 2024, 1:00:00 AM"\n',
        {"STX-USD": (100.25, 151.25, "EUR")},
    ),
    "Hargreaves Lansdown": (
        "Trade date,Settle date,Reference,Description,Unit cost (p),Quantity,Value (£)\n"
        "04/03/2025,04/03/2025,MANAGE FEE,Account charge,n/a,n/a,-1.25\n"
        "25/02/2025,27/02/2025,S100000002,Tesco plc 40 @ 400.00,400.00,40,148.05\n"
        "24/01/2025,28/01/2025,B100000001,Tesco plc 100 @ 350.00,350.00,100,-361.95\n",
        {"TSCO:LON": (60, 217.17, "GBP")},
    ),
    "Hargreaves Lansdown, positions": (
        "Spreadsheet created at,14-03-2025 10:00\n\nCode,Stock,Units held,Price (pence),Value (£),Cost (£)\n"
        'TSCO,Tesco plc Ordinary 6.33p *1,"1,000",350.50,"3,505.00","2,811.95"\n,Totals,,,"3,505.00","2,811.95"\n',
        {"TSCO:LON": (1000, 2811.95, "GBP")},
    ),
    "Questrade": (
        "Transaction Date,Settlement Date,Action,Symbol,Description,Quantity,Price,Gross Amount,Commission,"
        "Net Amount,Currency,Account #,Activity Type\n"
        "2025-01-02 12:00:00 AM,2025-01-02,CON,,CONTRIBUTION,0,0,0,0,3500,CAD,5001,Deposits\n"
        "2025-01-06 12:00:00 AM,2025-01-07,Buy,XEQT.TO,EQUITY ETF,100,34.5,-3450,-4.95,-3454.95,CAD,5001,Trades\n"
        "2025-03-31 12:00:00 AM,2025-03-31,,.XEQT,EQUITY ETF DIST,0,0,0,0,36,CAD,5001,Dividends\n"
        "2025-03-31 12:00:00 AM,2025-03-31,REI,XEQT.TO,EQUITY ETF,1,0,0,0,-34,CAD,5001,Dividend reinvestment\n"
        "2025-05-05 12:00:00 AM,2025-05-05,DIS,XEQT.TO,EQUITY ETF STK SPLIT,101,0,0,0,0,CAD,5001,Dividends\n",
        {"XEQT:TSE": (202, 3488.95, "CAD")},
    ),
    "Coinbase": (
        "ID,Timestamp,Transaction Type,Asset,Quantity Transacted,Price Currency,Price at Transaction,Subtotal,"
        "Total (inclusive of fees and/or spread),Fees and/or Spread,Notes\n"
        "d,2024-05-15 10:00:00 UTC,Staking Income,ETH,0.01,USD,$3000.00,$30.00,$30.00,$0.00,\n"
        "c,2024-04-15 10:00:00 UTC,Convert,BTC,0.01,USD,$60000.00,$594.00,$600.00,$6.00,Converted 0.01 BTC to 0.2 ETH\n"
        "b,2024-02-15 10:00:00 UTC,Buy,BTC,0.02,USD,$50000.00,$1000.00,$1010.00,$10.00,Bought 0.02 BTC\n"
        "a,2024-02-14 10:00:00 UTC,Deposit,USD,1010,USD,$1.00,$1010.00,$1010.00,$0.00,From a bank\n",
        {"BTC-USD": (0.01, 505, "USD"), "ETH-USD": (0.21, 630, "USD")},
    ),
    "Wealthsimple": (
        "transaction_date,account_id,account_type,activity_type,activity_sub_type,direction,symbol,name,currency,"
        "quantity,unit_price,commission,net_cash_amount\n"
        "2025-01-02,W1,TFSA,MoneyMovement,EFT,,,,CAD,500,,,500\n"
        "2025-01-06,W1,TFSA,Trade,BUY,LONG,XEQT,Equity ETF,CAD,10,34.5,0,-345\n"
        "2025-03-31,W1,TFSA,Dividend,,,XEQT,Equity ETF,CAD,3.6,,,3.6\n",
        {"XEQT:TSE": (10, 345, "CAD")},
    ),
    "Disnat": (
        "Date de transaction,Date de règlement,Type de transaction,Classe d'actif,Symbole,Quantité,Prix,"
        "Devise du prix,Commission payée,Montant de l'opération,Devise du compte\n"
        '-,2024-05-23,DIVIDENDE,Actions,RY,10,-,CAN,0,"13,8",CAN\n'
        '2024-01-15,2024-01-17,ACHAT,Actions,RY-C,10,"130,5",CAN,0,-1305,CAN\n',
        {"RY:TSE": (10, 1305, "CAD")},
    ),
    "Sharesight": (
        "Market,Code,Name,Type,Date,Quantity,Price *,Brokerage *,Currency,Exchange Rate,Value\n"
        "NYSE,KO,Coca-Cola,Buy,02/01/2024,10,60,5,USD,1.25,484\nNYSE,KO,Coca-Cola,Sell,03/02/2024,-4,65,0,USD,1.3,-200\n",
        {"KO:NYSE": (6, 363, "USD")},
    ),
    "Schwab, the lots of one holding": (
        '"KO Lot Details for XXXX-7788 as of 09:00 PM ET, 03/14/2025"\n\n'
        "Open Date,Quantity,Price,Cost/Share,Market Value,Cost Basis,Holding Period\n"
        "01/16/2024,10,$70.00,$60.00,$700.00,$600.00,Long Term\nTotal,10,--,--,$700.00,$600.00,--\n",
        {"KO:NYSE": (10, 600, "USD")},
    ),
    "Schwab, awards": (
        "Date,Action,Symbol,Description,Quantity,AwardDate,FairMarketValuePrice,NetSharesDeposited\n"
        "02/15/2024,Lapse,KO,Restricted Stock Lapse,50,,,\n,,,,,02/15/2021,$60.00,32\n",
        {"KO:NYSE": (32, 1920, "USD")},
    ),
}
