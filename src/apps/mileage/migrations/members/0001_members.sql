CREATE TABLE members.member (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    email        text NOT NULL,
    -- The application lowers the case, since lower() depends on the database's locale.
    folded_email text COLLATE "C" NOT NULL CONSTRAINT member_email_is_unique UNIQUE,
    name         text NOT NULL,
    signed_up_at timestamptz NOT NULL DEFAULT now()
);
