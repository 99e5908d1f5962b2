mod demo;
mod search;
mod signup;
