use super::Owed;
use crate::format;

impl Owed {
    /// `37 members are owed 37,000 points.`
    pub(crate) fn sentence(self) -> Option<String> {
        let Self { members, points, is_exact } = self;
        let members_are = format::count(members, "member is", "members are");
        (members > 0).then(|| {
            format!(
                "{}{members_are} owed {}.",
                if is_exact { "" } else { "At least " },
                format::points(points)
            )
        })
    }
}
