"""The states of the Union and the nation. These facts hold for every office."""

NATION = "US"
NATION_NAME = "United States"

_STATES_BY_REGION = {
    "Northeast": {
        "CT": "Connecticut", "MA": "Massachusetts", "ME": "Maine", "NH": "New Hampshire",
        "NJ": "New Jersey", "NY": "New York", "PA": "Pennsylvania", "RI": "Rhode Island", "VT": "Vermont",
    },
    "Midwest": {
        "IA": "Iowa", "IL": "Illinois", "IN": "Indiana", "KS": "Kansas", "MI": "Michigan", "MN": "Minnesota",
        "MO": "Missouri", "ND": "North Dakota", "NE": "Nebraska", "OH": "Ohio", "SD": "South Dakota",
        "WI": "Wisconsin",
    },
    "South": {
        "AL": "Alabama", "AR": "Arkansas", "DC": "District of Columbia", "DE": "Delaware", "FL": "Florida",
        "GA": "Georgia", "KY": "Kentucky", "LA": "Louisiana", "MD": "Maryland", "MS": "Mississippi",
        "NC": "North Carolina", "OK": "Oklahoma", "SC": "South Carolina", "TN": "Tennessee", "TX": "Texas",
        "VA": "Virginia", "WV": "West Virginia",
    },
    "West": {
        "AK": "Alaska", "AZ": "Arizona", "CA": "California", "CO": "Colorado", "HI": "Hawaii", "ID": "Idaho",
        "MT": "Montana", "NM": "New Mexico", "NV": "Nevada", "OR": "Oregon", "UT": "Utah",
        "WA": "Washington", "WY": "Wyoming",
    },
}  # fmt: skip
REGIONS = tuple(_STATES_BY_REGION)
"""The four census regions."""
STATE_REGIONS = {code: region for region, states in _STATES_BY_REGION.items() for code in states}
STATE_NAMES = {code: name for states in _STATES_BY_REGION.values() for code, name in states.items()}
STATES = tuple(sorted(STATE_NAMES))
"""The postal codes of the 50 states and DC."""

OTHER_SPELLINGS = {
    "ala": "AL", "ariz": "AZ", "ark": "AR", "calif": "CA", "colo": "CO", "conn": "CT", "del": "DE", "fla": "FL",
    "ill": "IL", "ind": "IN", "kan": "KS", "mass": "MA", "mich": "MI", "minn": "MN", "miss": "MS", "mont": "MT",
    "neb": "NE", "nev": "NV", "okla": "OK", "ore": "OR", "penn": "PA", "tenn": "TN", "wash": "WA", "wva": "WV",
    "wis": "WI", "wyo": "WY", "washingtondc": "DC",
}  # fmt: skip
"""What newspapers call the states, beside their codes and names."""

_STATES_BY_CLOSING = {
    (18, 19): "IN KY", (19, 19): "GA SC VA VT", (19, 20): "FL NH", (19.5, 19.5): "NC OH WV",
    (20, 20): "AL CT DC DE IL MA MD ME MO MS NJ OK PA RI TN", (20, 21): "KS MI ND SD TX", (20.5, 20.5): "AR",
    (21, 21): "AZ CO IA LA MN NE NM NY WI WY", (22, 22): "MT NV UT", (22, 23): "ID OR", (23, 23): "CA WA",
    (24, 24): "HI", (24, 25): "AK",
}  # fmt: skip
CLOSING_HOURS = {state: hours for hours, states in _STATES_BY_CLOSING.items() for state in states.split()}
"""The hours, in Eastern time, at which a state's first and last polls closed in 2024."""
