//! Telling a secret by its name.

use heck::ToSnakeCase;

const SECRET_ANYWHERE: [&str; 11] = [
    "apikey",
    "authorization",
    "cookie",
    "credential",
    "passcode",
    "passphrase",
    "passwd",
    "password",
    "privatekey",
    "secret",
    "token",
];
const SECRET_WORDS: [&str; 13] =
    ["auth", "bearer", "creds", "cvv", "jwt", "keys", "otp", "pass", "pin", "pincode", "psk", "pw", "pwd"];
const SECRET_OWNERS: [&str; 9] = ["admin", "db", "door", "login", "new", "old", "root", "user", "wifi"];

pub fn names_a_secret(field: &str) -> bool {
    let snake = field.to_snake_case();
    let joined = snake.replace('_', "");
    SECRET_ANYWHERE.iter().any(|secret| joined.contains(secret))
        || snake
            .split(|c: char| !c.is_alphabetic())
            .any(|word| is_run_together_secret(word) || SECRET_WORDS.contains(&word))
}

/// Such as "sshkey" or "adminpass", but not "bypass" or "spin".
fn is_run_together_secret(word: &str) -> bool {
    let owner = ["pass", "pin"].iter().find_map(|secret| word.strip_suffix(secret));
    word.ends_with("key") || word.ends_with("pwd") || owner.is_some_and(|owner| SECRET_OWNERS.contains(&owner))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_named_like_passwords_or_keys_are_secret() {
        for field in [
            "password",
            "newPassword",
            "X-Api-Key",
            "APIKEY",
            "sshkey",
            "key",
            "pass_word",
            "door_pin2",
            "adminpass",
            "userpwd",
        ] {
            assert!(names_a_secret(field), "{field}");
        }
        for field in ["author", "keyword", "passenger", "spin", "room", "keyboard", "bypass"] {
            assert!(!names_a_secret(field), "{field}");
        }
    }
}
