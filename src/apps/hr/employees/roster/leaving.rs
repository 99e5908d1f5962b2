//! How exports say that someone has left.

use chrono::{Month, NaiveDate};

use crate::table::bare_name;

/// Someone on leave, under notice or about to start is an employee.
const EMPLOYED: &str = "active a employed current working enabled onleave leave l loa leaveofabsence paidleave \
    unpaidleave leavewithpay parentalleave maternityleave paternityleave sickleave furlough furloughed sabbatical \
    probation notice onnotice noticeperiod onboarding prehire pending invited staged provisioned recovery \
    lockedout passwordexpired fulltime parttime permanent regular temporary contract contractor intern y yes true \
    1 aktiv 재직 재직중 재직자 근무 근무중 정상 활성 휴직 휴직중 휴직자 육아휴직 출산휴가 병가 복직 정직 파견 수습 \
    입사예정 휴직예정 퇴사예정 퇴직예정 정규직 계약직 在籍 在籍中 在職 在職中 休職 休職中 在职";
const LEFT: &str = "terminated t term termed inactive i left leaver former formeremployee exemployee resigned \
    retired dismissed separated withdrawn exited offboarded deceased suspended archived disabled deactivated \
    deprovisioned deleted n no false 0 inaktiv ausgetreten 퇴사 퇴직 퇴사자 퇴직자 퇴사완료 정년퇴직 명예퇴직 사직 \
    해고 해임 면직 계약만료 계약종료 비활성 退職 退職済 退職済み 离职";

/// Whether a status means that they have left, if it is known. `T - Terminated` and `Active (on leave)` go by
/// their first part.
pub(super) fn by_status(status: &str) -> Option<bool> {
    let known = |text: &str| {
        let word = bare_name(text);
        let is_in = |words: &str| words.split(' ').any(|other| other == word);
        if is_in(EMPLOYED) { Some(false) } else { is_in(LEFT).then_some(true) }
    };
    known(status).or_else(|| known(status.split_once(" - ").or(status.split_once('('))?.0))
}

/// Whether a leaving date has passed. It is their last day. Some systems write their earliest date for none.
pub(super) fn by_date(date: NaiveDate, today: NaiveDate) -> bool {
    date < today && date > chrono::DateTime::UNIX_EPOCH.date_naive()
}

/// The same for a date in words or figures. Which of 03/04/2025 is the month matters only if the answer differs.
pub(super) fn by_written_date(text: &str, today: NaiveDate) -> Result<bool, String> {
    let bare = bare_name(text);
    if bare.bytes().all(|byte| byte == b'0') || matches!(bare.as_str(), "na" | "null" | "none" | "없음") {
        return Ok(false);
    }
    let answers: Vec<_> = readings(text).into_iter().map(|date| by_date(date, today)).collect();
    match answers.first() {
        None => Err(format!("{text:?} is not a date; write it like 2025-06-30")),
        Some(first) if answers.contains(&!*first) => {
            Err(format!("{text:?} may be past or still to come; write it like 2025-06-30"))
        }
        Some(first) => Ok(*first),
    }
}

/// Each date that the text could mean. A time after it is ignored.
fn readings(text: &str) -> Vec<NaiveDate> {
    let mut words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    // A T comes between the day and the time.
    let mut next = || {
        words.next().map(|word| {
            word.split_once('T').filter(|_| word.starts_with(char::is_numeric)).map_or(word, |(day, _)| day)
        })
    };
    let orders = match [next(), next(), next()] {
        [Some(all), ..] if all.len() == 8 && all.starts_with(char::is_numeric) => {
            vec![[&all[..4], &all[4..6], &all[6..]]]
        }
        [Some(day), Some(month), Some(year)] if day.len() < 4 && month.starts_with(char::is_alphabetic) => {
            vec![[year, month, day]]
        }
        [Some(a), Some(b), Some(c)] => vec![[a, b, c], [c, a, b], [c, b, a]],
        _ => Vec::new(),
    };
    let date = |[year, month, day]: [&str; 3]| {
        let year = match (year.len(), year.parse::<i32>().ok()?) {
            (4, year) => year,
            (2, year) => year + if year < 70 { 2000 } else { 1900 },
            _ => return None,
        };
        let month =
            month.parse::<u32>().ok().or_else(|| Some(month.parse::<Month>().ok()?.number_from_month()))?;
        NaiveDate::from_ymd_opt(year, month, day.parse().ok()?)
    };
    orders.into_iter().filter_map(date).collect()
}
