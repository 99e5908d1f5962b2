mod demo;
mod mileage;
mod signup;
