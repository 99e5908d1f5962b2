mod api;
mod cli;
mod config;
mod crashes;
mod guard;
mod load;
mod local_database;
