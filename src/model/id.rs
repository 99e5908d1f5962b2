use uuid::Uuid;

macro_rules! id {
    ($(#[$doc:meta])* $name:ident($inner:ty)) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
        #[cfg_attr(feature = "engine", derive(sqlx::Type), sqlx(transparent))]
        #[serde(transparent)]
        pub struct $name(pub $inner);

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(f)
            }
        }

        impl std::str::FromStr for $name {
            type Err = <$inner as std::str::FromStr>::Err;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                text.parse().map(Self)
            }
        }
    };
}
pub(crate) use id;

id! {
    /// Names an event. Every repeat of a delivery carries the same one.
    EventId(Uuid)
}

id! {
    /// Names one event on its way to one destination. Later deliveries have higher ids.
    DeliveryId(i64)
}

id! {
    /// Names a parked record within its database.
    ParkedId(i64)
}

id! {
    /// Names a bulk retry, discard or resend.
    ReplayId(i64)
}

id! {
    /// Names a difference that a check found, together with the repair that was proposed for it.
    DifferenceId(i64)
}
