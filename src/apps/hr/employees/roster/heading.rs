//! What HR and directory systems call their columns.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::apps::hr::model::RosterField::{self, *};
use crate::table::bare_name;

/// How surely a heading means its field. Of several columns for one field, the surest is used.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    /// A person has said so.
    Chosen,
    Plain,
    Usual,
    /// It means the field only where nothing better does.
    Fallback,
}

/// Each heading is in lower case, with only its letters and digits.
const HEADINGS: &[(RosterField, Rank, &str)] = &[
    (
        EmployeeNo,
        Rank::Plain,
        "employeeno employeenumber employeenum employeeid empno empid staffno staffnumber staffid 사번 사원번호 \
         직원번호",
    ),
    (
        EmployeeNo,
        Rank::Usual,
        "employeecode empcode empnumber emplid eeid staffcode workerid workernumber associateid personnumber \
         personnelnumber personnelno persno pernr personidexternal personalnummer personalnr matricule 사원코드 \
         직원코드 직원id 사원id 직번 임직원번호 社員番号 従業員番号 社員コード 従業員コード 工号 员工编号",
    ),
    (EmployeeNo, Rank::Fallback, "payrollid payrollnumber payrollno filenumber personid"),
    (Name, Rank::Plain, "name fullname employeename 이름 성명 사원명 직원명"),
    (
        Name,
        Rank::Usual,
        "worker workername legalname fulllegalname staffname empname personname 한글성명 한글이름 성함 구성원명 \
         임직원명 사원이름 직원이름 氏名 社員名 従業員名 姓名",
    ),
    (Name, Rank::Fallback, "displayname preferredname payrollname cn 표시이름"),
    (
        GivenName,
        Rank::Usual,
        "firstname givenname givennames forename forenames namefirst employeefirstname vorname prénom 名",
    ),
    (GivenName, Rank::Fallback, "legalfirstname legalnamefirstname first"),
    (
        FamilyName,
        Rank::Usual,
        "lastname familyname surname namelast employeelastname nachname familienname nom 성 성씨 姓",
    ),
    (FamilyName, Rank::Fallback, "legallastname legalnamelastname last sn"),
    (Email, Rank::Plain, "email emailaddress workemail mail 이메일 이메일주소 메일 메일주소 전자우편"),
    (
        Email,
        Rank::Usual,
        "emailprimarywork primaryworkemail emailwork workemailaddress businessemail businessemailaddress \
         companyemail corporateemail officeemail primaryemail primaryemailaddress primarysmtpaddress \
         workcontactworkemail employeeemail emailid emailadresse 회사이메일 회사메일 회사email 사내메일 사내이메일 \
         업무이메일 업무메일 업무용이메일 メール メールアドレス 邮箱 电子邮箱",
    ),
    (Email, Rank::Fallback, "userprincipalname upn"),
    (Department, Rank::Plain, "department departmentname dept deptname 부서 부서명 소속부서"),
    (
        Department,
        Rank::Usual,
        "supervisoryorganization supervisoryorg homedepartment homedepartmentdescription departmentdescription \
         organizationalunit organisationalunit orgunit abteilung département 조직 조직명 소속조직 주조직 근무부서 \
         部署 部署名 部門 部门",
    ),
    (Department, Rank::Fallback, "team teamname 소속 팀 팀명 所属"),
    (IsAdmin, Rank::Plain, "admin isadmin administrator isadministrator 관리자 관리자여부"),
    (IsAdmin, Rank::Usual, "adminflag adminrights superadmin issuperadmin 관리자권한"),
    (
        Status,
        Rank::Usual,
        "employmentstatus employeestatus workerstatus staffstatus positionstatus assignmentstatus hrstatus \
         emplstatus 재직상태 재직구분 재직여부 근무상태 재직 在籍状況 在籍区分 在职状态",
    ),
    (Status, Rank::Fallback, "status accountstatus userstatus 상태 계정상태"),
    (IsActive, Rank::Usual, "active isactive activestatus currentlyactive enabled accountenabled"),
    (
        HasLeft,
        Rank::Usual,
        "terminated isterminated hasleft leaver inactive isinactive 퇴사여부 퇴직여부 퇴사 퇴직",
    ),
    (HasLeft, Rank::Fallback, "suspended disabled accountdisabled deactivated"),
    (
        LeavingDate,
        Rank::Usual,
        "terminationdate termdate dateoftermination dateterminated leavingdate dateofleaving dateleft exitdate \
         dateofexit separationdate employmentenddate actualterminationdate employeeleavedatetime austrittsdatum \
         퇴사일 퇴사일자 퇴직일 퇴직일자 퇴사년월일 退職日 退職年月日 离职日期",
    ),
    (LeavingDate, Rank::Fallback, "lastdayofwork lastworkingday lastdayworked 최종근무일 마지막근무일"),
];

static KNOWN: LazyLock<HashMap<&str, (RosterField, Rank)>> = LazyLock::new(|| {
    let mut known = HashMap::new();
    for &(field, rank, headings) in HEADINGS {
        known.extend(headings.split(' ').map(|heading| (heading, (field, rank))));
    }
    known
});

/// What a heading is taken for.
pub(super) struct Guess {
    pub field: RosterField,
    /// The lower, the surer. A heading with a remark in brackets, such as `Admin (Y/N)`, comes second.
    pub doubt: (Rank, bool),
    /// Beside a column for one half of a name, `Name` and `이름` may hold the other half.
    pub may_be_half: bool,
}

impl Guess {
    pub(super) fn chosen(field: RosterField) -> Self {
        Self { field, doubt: (Rank::Chosen, false), may_be_half: field == Name }
    }
}

pub(super) fn guess(heading: &str) -> Option<Guess> {
    let known = |heading: &str, has_remark| {
        let bare = bare_name(heading);
        let &(field, rank) = KNOWN.get(bare.as_str())?;
        Some(Guess {
            field,
            doubt: (rank, has_remark),
            may_be_half: matches!(bare.as_str(), "name" | "이름"),
        })
    };
    known(heading, false).or_else(|| known(heading.split_once(['(', '[', '（'])?.0, true))
}
