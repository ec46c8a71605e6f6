#!/bin/sh
# Installs finagent in .venv at the tested versions or, where this machine has no wheel of one, at the newest that fit.
set -eu

install() {
    .venv/bin/python -m pip install --quiet --disable-pip-version-check "$@"
}

# A pin without a wheel must fail at once, not after minutes of compiling. The two exceptions need no compiler.
if install -c constraints.txt --only-binary :all: --no-binary google-search-results,peewee -e "$1" 2>.venv/pins.log; then
    exit
fi
echo 'The tested versions cannot be installed here (see .venv/pins.log), so the newest that fit are taken.'
install --prefer-binary -e "$1" || {
    echo 'finagent is not installed. Check the connection, or delete .venv and try another Python: make demo PYTHON=python3.13' >&2
    exit 1
}
