//! Secrets as sessions hold them. `§` stands for the secret.

use serde_json::{Value, json};

use crate::made_up::{KEYS, Maker, PASSWORDS, SHAPED, leaks};
use crate::{redact, redactor};

const ANYWHERE: &[&str] = &[
    "§",
    "Use § for now.",
    "It is §.",
    "我的是§，请帮我配置一下。",
    "用§调用接口",
    "client = Client(\"§\")",
    "12: §\n13: done",
    "+§\n",
    "\u{1b}[32m§\u{1b}[0m",
    r#"{"out":"first\n§\nlast"}"#,
    "https://api.test/v1?q=§&page=2",
];

const NAMED_KEYS: &[&str] = &[
    "API_KEY=§",
    "export MAPS_KEY='§'",
    "3: SECRET_KEY_BASE=§\r\n4: PORT=80",
    "-CI_TOKEN=§\n+CI_TOKEN=",
    "TOKEN=§ npm start",
    "$env:SERVICE_API_KEY = \"§\"",
    "set ACCESS_TOKEN=§",
    "ENV APP_SECRET §",
    "auth:\n  token: §\n",
    "  accessKeySecret: § # production",
    "  client_secret: >-\n    §\n",
    "- name: API_TOKEN\n  value: §",
    "aws_secret_access_key = §",
    "aws configure set aws_secret_access_key §",
    "//registry.test/:_authToken=§",
    r#"{"auths":{"hub.test":{"auth":"§"}}}"#,
    r#"{"body":"{\"appSecret\":\"§\"}"}"#,
    "const apiKey = '§';",
    "const API_KEY: &str = \"§\";",
    "token := \"§\"",
    "'secret' => '§',",
    "OpenAI(api_key=\"§\", base_url=url)",
    "config['SECRET_KEY'] = b'§'",
    "os.getenv(\"API_KEY\", \"§\")",
    "process.env.JWT_SECRET || '§'",
    "<add key=\"ApiKey\" value=\"§\" />",
    "curl -H 'Authorization: Bearer §' https://api.test",
    "curl -H \"Authorization: Basic §\" https://api.test",
    "curl -H \"X-Api-Key: §\" https://api.test",
    "curl -H 'PRIVATE-TOKEN: §' https://api.test",
    "> Cookie: theme=dark; sessionid=§; lang=en",
    "https://api.test/robot/send?access_token=§&sign=1",
    "deploy --token § --prod",
    "deploy --api-key=§",
    "AccountName=shop;AccountKey=§;EndpointSuffix=core.test",
    "My API key is §, can you set it up?",
    "Here is the token: §",
    "**Secret:** `§`",
    "| AppSecret | § |",
    "密钥是§，不要泄露。",
    "我的token是§请保存",
    "SecretKey：§。",
    "SK: §",
    "The access key is §",
    "api_keys: [\"§\"]",
];

const NAMED_PASSWORDS: &[&str] = &[
    "DB_PASSWORD=§",
    "2: DB_PASS=\"§\"",
    "PGPASSWORD=§ psql -h db",
    "docker run -e MYSQL_ROOT_PASSWORD=§ mysql",
    "      - POSTGRES_PASSWORD=§\n",
    "      POSTGRES_PASSWORD: §\n",
    "    password: ${DB_PASSWORD:-§}\n",
    "  14\t  password: §\n  15\t  port: 5432",
    "+  password: '§'",
    "config/app.yml:7:  password: §",
    "spring.datasource.password=§",
    "[client]\npassword = §\n",
    "requirepass §",
    "machine git.test login ann password §",
    "<password>§</password>",
    r#"{"user": "ann", "password": "§"}"#,
    r#"curl -d "{\"password\":\"§\"}""#,
    r#"{"content":"HOST=db\nDB_PASSWORD=§\nPORT=1"}"#,
    "connect(host='db', passwd='§')",
    "password: str = \"§\"",
    "source.setPassword(\"§\");",
    "Server=db;User Id=sa;Password=§;Encrypt=true",
    "postgres://shop:§@db:5432/shop",
    "redis://:§@cache:6379",
    "git clone https://ann:§@git.test/shop.git",
    "mysql+pymysql://root:§@10.0.0.5/shop",
    "curl -u ann:§ https://api.test",
    "mysql -u root -p§ shop",
    "sshpass -p '§' ssh db",
    "redis-cli -h cache -a § ping",
    "docker login -u ann -p § hub.test",
    "tool --password § --verbose",
    "CREATE USER ann IDENTIFIED BY '§';",
    "ALTER ROLE ann WITH PASSWORD '§';",
    "The password is § and the user is ann.",
    "数据库密码是§，端口是3306。",
    "账号root，密码§。",
    "密码：“§”",
    "My password for the db is §",
    "DB_PASSWORD_PROD=§",
    "auth: { user: 'ann', pass: '§' }",
    "variable \"db_password\" {\n  default = \"§\"\n}",
    "echo '§' | sudo -S ls",
    "get(url, auth=('ann', '§'))",
];

/// Tries each secret in each place, as text and as a call's argument.
fn assert_removed(patterns: &[&str], places: &[&str]) {
    let mut maker = Maker::new();
    let mut missed = Vec::new();
    for (pattern, place) in itertools::iproduct!(patterns, places) {
        let secret = maker.make(pattern);
        let text = place.replace('§', &secret);
        let arguments = redactor().json(&json!({ "command": text }).to_string()).into_owned();
        let redacted = redact(&text);
        assert_eq!(serde_json::from_str::<Value>(&arguments).unwrap(), json!({ "command": redacted }));
        let (before, after) = place.split_once('§').unwrap();
        if leaks(&redacted, &secret) || !redacted.starts_with(before) || !redacted.ends_with(after) {
            missed.push(format!("{text:?} gave {redacted:?}"));
        }
    }
    assert!(
        missed.is_empty(),
        "{} of {}:\n{}",
        missed.len(),
        patterns.len() * places.len(),
        missed.join("\n")
    );
}

#[test]
fn a_key_of_a_known_shape_goes_wherever_it_stands_and_its_surroundings_stay() {
    let patterns: Vec<_> = SHAPED.iter().map(|(_, pattern)| *pattern).collect();
    assert_removed(&patterns, ANYWHERE);
}

#[test]
fn a_key_of_no_known_shape_goes_when_it_is_named() {
    assert_removed(KEYS, NAMED_KEYS);
}

#[test]
fn a_password_goes_from_configuration_commands_and_prose() {
    assert_removed(PASSWORDS, NAMED_PASSWORDS);
}

#[test]
fn a_value_made_of_words_goes_where_it_is_plainly_set() {
    let places = [
        "DB_PASSWORD=§",
        "db:\n  password: §\n",
        "password = \"§\"",
        "JWT_SECRET=§",
        "--password=§",
        "amqp://ann:§@queue",
    ];
    assert_removed(
        &["(postgres|swordfish)", "[a-z]{16}", "(red|blue)-(horse|mouse)-staple", "[1-9][0-9]{7}"],
        &places,
    );
    assert_removed(
        &["(red|blue)-(horse|mouse)-staple", "very-secret-(word|value)"],
        &["GITHUB_TOKEN=§", "token: \"§\"", "api_key: §"],
    );
    assert_removed(&["(red|blue) horse staple"], &["passphrase = '§'"]);
}

#[test]
fn a_private_key_goes_however_a_tool_prints_it() {
    let mut maker = Maker::new();
    for kind in ["", "RSA ", "EC ", "OPENSSH ", "ENCRYPTED "] {
        let lines = maker.pem(&format!("{kind}PRIVATE KEY"));
        let each = |margin: fn(usize) -> String| -> String {
            lines.iter().enumerate().map(|(number, line)| format!("{}{line}\r\n", margin(number))).collect()
        };
        for printed in [
            lines.join("\n"),
            lines.join(" "),
            json!({ "private_key": lines.join("\n") }).to_string(),
            lines[..4].join("\n"),
            lines[4..].join("\n"),
            format!("{}\nProc-Type: 4,ENCRYPTED\n\n{}", lines[0], lines[1..5].join("\n")),
            each(|number| format!("{number}: ")),
            each(|number| format!("deploy/id.pem:{number}:")),
            each(|_| "+".into()),
            each(|_| "-    ".into()),
        ] {
            let redacted = redact(&format!("私钥如下{printed}\nThat is all."));
            assert!(!lines[1..8].iter().any(|line| leaks(&redacted, line)), "{redacted}");
            assert!(redacted.contains("<PRIVATE_KEY_1>") && redacted.ends_with("That is all."), "{redacted}");
        }
    }
}
