use crate::apps::mileage::model::Signup;

/// A name as it is written, and as it is spelt in an address.
type Name = (&'static str, &'static str);

enum Order {
    GivenFirst,
    FamilyFirst,
}

/// Names that go together.
struct Names {
    order: Order,
    given: &'static [Name],
    family: &'static [Name],
}

const NAMES: &[Names] = &[
    Names {
        order: Order::GivenFirst,
        given: &[
            ("Amara", "amara"),
            ("Oliver", "oliver"),
            ("Maya", "maya"),
            ("Theo", "theo"),
            ("Priya", "priya"),
            ("Noah", "noah"),
            ("Imani", "imani"),
            ("Felix", "felix"),
        ],
        family: &[
            ("Okafor", "okafor"),
            ("Bennett", "bennett"),
            ("O'Neill", "oneill"),
            ("Hughes", "hughes"),
            ("Nair", "nair"),
            ("Mensah", "mensah"),
            ("Clarke", "clarke"),
        ],
    },
    Names {
        order: Order::GivenFirst,
        given: &[
            ("Sofía", "sofia"),
            ("Mateo", "mateo"),
            ("Zoë", "zoe"),
            ("Søren", "soren"),
            ("Inès", "ines"),
            ("Łukasz", "lukasz"),
            ("João", "joao"),
        ],
        family: &[
            ("García", "garcia"),
            ("Müller", "mueller"),
            ("Lindqvist", "lindqvist"),
            ("Dubois", "dubois"),
            ("Novák", "novak"),
            ("Yılmaz", "yilmaz"),
        ],
    },
    Names {
        order: Order::FamilyFirst,
        given: &[
            ("민준", "minjun"),
            ("서연", "seoyeon"),
            ("도윤", "doyun"),
            ("지우", "jiwoo"),
            ("하은", "haeun"),
            ("현우", "hyunwoo"),
            ("수아", "sua"),
        ],
        family: &[
            ("김", "kim"),
            ("이", "lee"),
            ("박", "park"),
            ("최", "choi"),
            ("정", "jung"),
            ("한", "han"),
            ("윤", "yoon"),
        ],
    },
    Names {
        order: Order::FamilyFirst,
        given: &[("陽菜", "hina"), ("蓮", "ren"), ("さくら", "sakura"), ("大翔", "hiroto"), ("結衣", "yui")],
        family: &[("佐藤", "sato"), ("鈴木", "suzuki"), ("高橋", "takahashi"), ("田中", "tanaka")],
    },
    Names {
        order: Order::GivenFirst,
        given: &[("Олена", "olena"), ("Тарас", "taras"), ("Ірина", "iryna"), ("Богдан", "bohdan")],
        family: &[("Коваленко", "kovalenko"), ("Бондар", "bondar"), ("Мельник", "melnyk")],
    },
    Names {
        order: Order::GivenFirst,
        given: &[("ليلى", "layla"), ("عمر", "omar"), ("نور", "nour"), ("يوسف", "yousef")],
        family: &[("حداد", "haddad"), ("منصور", "mansour"), ("خليل", "khalil")],
    },
];

/// These are reserved for examples, so no address belongs to a real person.
const DOMAINS: &[&str] = &["example.com", "example.org", "example.net"];

pub(super) fn made_up_signup() -> Signup {
    let names = pick(NAMES);
    let ((given, given_ascii), (family, family_ascii)) = (pick(names.given), pick(names.family));
    let number = rand::random_range(1..100_000);
    Signup {
        email: format!("{given_ascii}.{family_ascii}{number}@{}", pick(DOMAINS)),
        name: match names.order {
            Order::GivenFirst => format!("{given} {family}"),
            Order::FamilyFirst => format!("{family}{given}"),
        },
    }
}

fn pick<T>(items: &[T]) -> &T {
    &items[rand::random_range(0..items.len())]
}
