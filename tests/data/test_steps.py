"""No transition may cross a trial's end, a missing row or a gap in time."""

import numpy as np
import pandas as pd
import pytest

UNITS = pd.DataFrame({"a": [1, 0, 0, 1, 1, 0], "b": [0, 0, 1, 1, 0, 1]})
SPINS = (2 * UNITS.to_numpy() - 1).tolist()


def beside(**columns):
    return pd.DataFrame(columns).join(UNITS).to_csv(index=False)


def breaks(data):
    return (np.flatnonzero(np.diff(data.stretches)) + 1).tolist()


@pytest.mark.parametrize("labels", [[0, 0, 0, 0, 1, 1], ["x", "", "", "", "y", ""]])
def test_a_column_named_trial(load, labels):
    data = load(beside(Trial=labels))
    assert (data.values.tolist(), breaks(data)) == (SPINS, [4])


def test_blocks_under_another_name_are_asked_about(load):
    text = pd.concat([UNITS.assign(run=run) for run in (3, 4, 5)]).to_csv(index=False)
    with pytest.raises(ValueError, match="--trial run"):
        load(text)
    assert breaks(load(text, trial="run")) == [6, 12]
    assert breaks(load(text, exclude="run")) == []


def test_trials_that_take_turns(load):
    data = load(beside(day=[1, 1, 2, 2, 3, 3], site=list("xyxyxy")), trial="site")
    assert (data.values.tolist(), breaks(data)) == (SPINS[::2] + SPINS[1::2], [3])


@pytest.mark.parametrize(("row", "why"), [(",1", "1 of 5 rows (incomplete)"), (",", "1 empty row")])
def test_an_incomplete_row(load, account, row, why):
    data = load(f"a,b\n1,0\n0,0\n{row}\n1,1\n0,1\n")
    assert (len(data.values), breaks(data)) == (4, [2])
    assert account.left_out == [why]


def test_rows_left_out_by_where(load):
    data = load(beside(state=["ok", "ok", "bad", "OK", "ok", "ok"]), where="state=ok")
    assert (data.values.tolist(), breaks(data)) == (SPINS[:2] + SPINS[3:], [2])
    data = load(beside(day=[1, 1, 2, 2, 3, 3], site=list("xyxyxy")), where={"site!": "y"})
    assert (data.values.tolist(), breaks(data)) == (SPINS[::2], [])


DAYS = pd.to_datetime("2021-01-01") + pd.to_timedelta([0, 1, 2, 3, 6, 7], "D")


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y", "%Y%m%d"])
def test_a_gap_in_the_dates(load, form):
    data = load(beside(date=DAYS.strftime(form)))
    assert (data.values.tolist(), breaks(data)) == (SPINS, [4])


def test_a_date_in_three_columns(load):
    assert breaks(load(beside(month=DAYS.month, day=DAYS.day, year=DAYS.year))) == [4]


@pytest.mark.parametrize("frequency", ["B", "MS", "h"])
def test_weekends_and_long_months_are_no_gaps(load, frequency):
    assert breaks(load(beside(date=pd.date_range("2021-01-07", periods=6, freq=frequency)))) == []


def test_newest_first(load):
    data = load(beside(date=DAYS[::-1]))
    assert (data.values.tolist(), breaks(data)) == (SPINS[::-1], [4])


def test_a_clock_that_restarts(load):
    assert breaks(load(beside(time=[0, 0.1, 0.2, 0, 0.1, 0.2]))) == [3]


def test_shuffled_rows_are_refused(load):
    with pytest.raises(ValueError, match="not in order of step"):
        load(beside(step=[3, 1, 5, 2, 6, 4]))


def test_no_change_is_taken_across_trials(load):
    data = load("trial,x,y\n1,5,1.5\n1,7,0.5\n2,1,9.5\n2,0,9.7\n2,4,9.1\n", change=True)
    assert (data.values.tolist(), breaks(data)) == ([[1, -1], [-1, 1], [1, -1]], [1])


@pytest.fixture
def gappy():
    frame = pd.concat([UNITS] * 4, ignore_index=True)
    return frame.assign(c=[1, 0, 1] + [None] * 21).to_csv(index=False)


def test_few_complete_rows_name_the_column_and_the_cures(load, gappy):
    with pytest.raises(ValueError, match=r"3 of 24 rows.*c \(88%\).*2 units and 24.*absent"):
        load(gappy)


def test_sparse_columns_can_be_dropped(load, gappy):
    data = load(gappy, max_missing="50%")
    assert (data.names, data.values.tolist()) == (["a", "b"], SPINS * 4)


def test_absent_units_are_masked(load, gappy):
    data = load(gappy, missing="absent")
    assert data.values[:, 2].tolist() == [1, -1, 1] + [None] * 21
    assert breaks(data) == []


MONTHS = pd.period_range("2019-10", periods=8, freq="M").delete([4, 5])
QUARTERS = pd.period_range("2018Q3", periods=8, freq="Q").delete([4, 5])


@pytest.mark.parametrize(
    "columns",
    [
        *({"date": MONTHS.strftime(form)} for form in ("%b %Y", "%b-%y", "%YM%m", "%Y%m", "%m/%Y")),
        *({"period": QUARTERS.strftime(form)} for form in ("%YQ%q", "Q%q %Y", "%Y-Q%q")),
        {"year": MONTHS.year, "month": MONTHS.month},
        {"Year": MONTHS.year, "Month": MONTHS.strftime("%B")},
        {"year": QUARTERS.year, "quarter": QUARTERS.quarter},
    ],
)
def test_months_and_quarters_with_the_newest_first(load, columns):
    data = load(pd.DataFrame(columns).join(UNITS)[::-1].to_csv(index=False))
    assert (data.values.tolist(), breaks(data)) == (SPINS, [4])


def test_dates_that_cannot_be_put_in_order_are_refused(load):
    text = beside(date=["ides of March", "Easter", "May Day", "midsummer", "harvest", "Yule"])
    with pytest.raises(ValueError, match="--exclude date"):
        load(text)
    assert load(text, exclude="date").values.tolist() == SPINS


def test_a_stock_named_like_a_clock_is_a_unit(load):
    prices = pd.DataFrame(
        {"T": [1.5, 2.5, 2.1, 2.6, 2.2, 3.1], "F": [3.2, 3.1, 3.4, 3.3, 3.5, 3.1]}
    )
    assert load(prices.to_csv(index=False), change=True).names == ["T", "F"]


def test_a_weekend_is_no_gap_in_a_spreadsheets_serial_dates(load):
    serial = (pd.bdate_range("2021-01-06", periods=6) - pd.Timestamp("1899-12-30")).days
    assert breaks(load(beside(date=serial))) == []


def panel(subject, time="date"):
    """Two subjects on the same days, day by day."""
    days = pd.date_range("2021-01-01", periods=6).repeat(2)
    return pd.DataFrame({time: days, subject: ["p", "q"] * 6}).join(
        pd.concat([UNITS, UNITS[::-1].reset_index(drop=True)])
        .sort_index(kind="stable")
        .reset_index(drop=True)
    )


@pytest.mark.parametrize(("name", "options"), [("subject_id", {}), ("sex", {"by": "sex"})])
def test_subjects_that_share_their_dates(load, name, options):
    data = load(panel(name).to_csv(index=False), **options)
    assert (data.values.tolist(), breaks(data)) == (SPINS + SPINS[::-1], [6])


def test_other_rows_that_share_their_dates_are_asked_about(follow):
    cures = follow(panel("mouse").to_csv(index=False), columns="a,b")
    assert cures["trial mouse"].values.tolist() == SPINS + SPINS[::-1]
    assert breaks(cures["trial date"]) == [2, 4, 6, 8, 10]
    assert breaks(cures["exclude"]) == []


def test_subjects_that_take_turns_without_dates(follow):
    cures = follow(panel("mouse").drop(columns="date").to_csv(index=False), columns="a,b")
    assert cures["trial"].values.tolist() == SPINS + SPINS[::-1]


def test_days_inside_a_trial(load, follow):
    diary = pd.concat([UNITS] * 4, ignore_index=True)
    diary = diary.assign(person=diary.index // 12, dayno=diary.index // 3 % 4)
    nights = list(range(3, 24, 3))
    assert breaks(follow(diary.to_csv(index=False), trial="person")["trial"]) == nights
    counted = diary.assign(beep=diary.index % 3 + 1).to_csv(index=False)
    assert breaks(load(counted, trial="person")) == nights


def test_parts_that_alternate_within_one_series(load):
    data = load(beside(t=range(6), state=list("xyxyyx")), by="state")
    assert (data.values.tolist(), breaks(data)) == (SPINS, [1, 2, 3, 5])


def prices(dates):
    walk = np.random.default_rng(0).normal(size=(len(dates), 2)).cumsum(axis=0).round(3)
    return pd.DataFrame(walk, pd.Index(dates, name="Date"), ["x", "y"]).to_csv()


@pytest.mark.parametrize(
    "dates",
    [
        pd.bdate_range("2021-03-01", periods=40, tz="Europe/Berlin"),
        pd.bdate_range("2021-03-01", periods=40, tz="Asia/Tokyo"),
        pd.bdate_range("2021-03-01", periods=40, freq="C", weekmask="Sun Mon Tue Wed Thu"),
        pd.date_range("2021-10-30", periods=40, freq="h", tz="Europe/Berlin"),
        pd.date_range("2021-05-10", periods=40).strftime("%b %d, %Y"),
        pd.date_range("2021-05-10", periods=40).strftime("%d %B %Y"),
        pd.bdate_range("2021-03-01", periods=45).delete([7, 20, 21, 22, 23]),
    ],
    ids=range(7),
)
def test_time_zones_month_names_and_holidays_break_nothing(load, dates):
    data = load(prices(dates), change=True)
    assert (len(data.values), breaks(data)) == (39, [])


@pytest.mark.parametrize(("model", "lost"), [("kinetic", "4 transitions"), ("pairwise", "2 rows")])
def test_what_a_gap_costs_is_counted_truly(load, account, model, lost):
    dates = pd.bdate_range("2021-03-01", periods=50).delete([*range(10, 15), *range(30, 35)])
    data = load(prices(dates), model, change=True)
    assert f"{lost} (at 2 breaks in Date)" in account.left_out
    assert (len(data.values), (np.diff(data.stretches) == 0).sum()) == (39 - 2, 38 - 4)


def test_a_day_left_out_by_where_is_no_holiday(load):
    text = beside(date=pd.bdate_range("2021-03-01", periods=6), ok=[1, 1, 0, 1, 1, 1])
    assert breaks(load(text, where="ok=1")) == [2]


DAILY = pd.date_range("2020-12-20", periods=60).delete([30, 31])
DIARY = pd.concat([UNITS] * 10, ignore_index=True)[:58].assign(
    month=DAILY.month, day=DAILY.day, year=DAILY.year
)


@pytest.mark.parametrize("options", [{"exclude": "day,year"}, {"exclude": "day"}, {}])
def test_the_month_as_an_input_leaves_the_date_whole(load, options):
    data = load(DIARY[::-1].to_csv(index=False), inputs="month", **options)
    assert (data.values.tolist(), breaks(data)) == ((SPINS * 10)[:58], [30])
    assert list(data.inputs) == ["month=1", "month=2"]


def test_a_month_alone_is_no_clock_for_days(load, follow):
    text = DIARY.drop(columns=["day", "year"]).to_csv(index=False)
    assert breaks(load(text, inputs="month")) == []
    assert breaks(follow(text)["exclude"]) == []


def test_dates_are_found_when_the_first_is_missing(load):
    data = load(beside(when=[None, *DAYS[4::-1]]))
    assert (data.values.tolist(), breaks(data)) == (SPINS[::-1], [4])
