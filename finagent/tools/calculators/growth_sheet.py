"""Compound growth as a sheet of live formulas, with the balance at the end of each year."""

from finagent.tools.call import Call
from finagent.tools.sheets import Sheet, assumption, formula, total

_BALANCE = "FV({rate}/12,{month},-{monthly},-{start})"
_MONEY = "amount"


def growth_sheet(call: Call) -> list[Sheet]:
    data, sheet = call.data, Sheet("Compound growth")
    sheet.heading("Assumptions", None)
    known = {
        "start": sheet.line("Starting amount", assumption(data["principal"], _MONEY)),
        "monthly": sheet.line("Added each month", assumption(data["monthly_contribution"], _MONEY)),
        "rate": sheet.line("Annual rate", assumption(data["annual_rate_pct"], "%")),
        "years": sheet.line("Years", assumption(data["years"])),
    }
    lines = [
        ("Months", "months", "ROUND({years}*12,0)", "integer"),
        ("Final value", "final_value", _BALANCE.replace("{month}", "{months}"), _MONEY),
        ("Total paid in", "total_contributed", "{start}+{monthly}*{months}", _MONEY),
        ("Growth", "interest_earned", "{final_value}-{total_contributed}", _MONEY),
        ("Effective rate", "effective_annual_rate_pct", "(1+{rate}/12)^12-1", "%"),
    ]
    if data["inflation_pct"] is not None:
        known["inflation"] = sheet.line("Inflation", assumption(data["inflation_pct"], "%"))
        lines.append(("In today's money", "real_value", "{final_value}/(1+{inflation})^({months}/12)", _MONEY))
    sheet.heading("Result", None)
    for label, key, text, unit in lines:
        cell = formula(text, data[key], unit, **known)
        known[key] = sheet.line(label, total(cell) if key == "final_value" else cell)
    sheet.heading("After month", "Balance")
    for month, balance in data["balances"]:
        sheet.add(when := assumption(month, "integer"), formula(_BALANCE, balance, _MONEY, month=when, **known))
    return [sheet]
