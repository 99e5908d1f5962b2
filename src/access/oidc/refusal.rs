/// Why a login through the provider did not happen. It is displayed for the log.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(crate) enum Refusal {
    #[error("the provider cannot be reached")]
    Unreachable,
    #[error("the login is too old, or began in another browser")]
    Stale,
    #[error("the provider's answer proves nothing")]
    Rejected,
    #[error("in no mapped group")]
    NoGroup,
    #[error(
        "the provider did not send the claim that `groups_claim` names. The person has no groups, or the provider is not \
         set up to send them. Google never does: set `groups_claim` to \"email\" or \"hd\""
    )]
    NoGroupsClaim,
    #[error(
        "the provider sent a pointer in place of the groups, as Entra does for somebody in over 200 (group overage). \
         Have it send only the groups that are assigned to the application, or use app roles"
    )]
    TooManyGroups,
    #[error("an address earns a role only if `email_verified` is true")]
    UnverifiedAddress,
    #[error("the limits of the person's groups do not fit each other, or the limit that an admin has set")]
    LimitsConflict,
    #[error("the login cannot be stored")]
    Database,
}
