//! The entries that ask something.

use mcp_runtime::{AskError, Context, data, toolbox};
use serde_json::json;

type Answered = Result<String, AskError>;

#[data]
struct Account {
    /// User's response
    username: String,
    /// User's email address
    email: String,
}

#[data]
struct Name {
    name: String,
}

#[data]
struct Color {
    color: String,
}

#[data]
struct Confirm {
    ok: bool,
}

#[data]
struct Topic {
    context: String,
}

#[data]
#[serde(default)]
struct Profile {
    name: String,
    age: i32,
    score: f64,
    status: Status,
    verified: bool,
}

impl Default for Profile {
    fn default() -> Self {
        Self {
            name: "John Doe".into(),
            age: 30,
            score: 95.5,
            status: Status::Active,
            verified: true,
        }
    }
}

#[data]
#[serde(rename_all = "lowercase")]
enum Status {
    Active,
    Inactive,
    Pending,
}

#[data]
#[serde(rename_all = "camelCase")]
struct Choices {
    untitled_single: Untitled,
    titled_single: Titled,
    #[schemars(extend("enumNames" = ["Option One", "Option Two", "Option Three"]))]
    legacy_enum: Legacy,
    untitled_multi: Vec<Untitled>,
    titled_multi: Vec<Titled>,
}

#[data]
#[serde(rename_all = "lowercase")]
enum Untitled {
    Option1,
    Option2,
    Option3,
}

#[data]
#[serde(rename_all = "lowercase")]
enum Titled {
    #[schemars(title = "First Option")]
    Value1,
    #[schemars(title = "Second Option")]
    Value2,
    #[schemars(title = "Third Option")]
    Value3,
}

#[data]
#[serde(rename_all = "lowercase")]
enum Legacy {
    Opt1,
    Opt2,
    Opt3,
}

pub(crate) struct Questions;

async fn name(ctx: &Context, key: &str) -> Answered {
    Ok(ctx.elicit::<Name>("What is your name?").key(key).await?.name)
}

#[toolbox]
impl Questions {
    /// Asks the model.
    #[tool]
    async fn test_sampling(prompt: &str, ctx: &Context) -> Answered {
        Ok(format!("LLM response: {}", ctx.sample(prompt, 100).await?))
    }

    /// Asks the user.
    #[tool]
    async fn test_elicitation(message: &str, ctx: &Context) -> Answered {
        Ok(format!("User response: {}", json!(ctx.elicit::<Account>(message).await?)))
    }

    /// Asks with a default for every field.
    #[tool]
    async fn test_elicitation_sep1034_defaults(ctx: &Context) -> Answered {
        Ok(format!(
            "Elicitation completed: {}",
            json!(ctx.elicit::<Profile>("Check your profile.").await?)
        ))
    }

    /// Asks with every kind of choice.
    #[tool]
    async fn test_elicitation_sep1330_enums(ctx: &Context) -> Answered {
        Ok(format!("Elicitation completed: {}", json!(ctx.elicit::<Choices>("Choose.").await?)))
    }

    /// Needs sampling.
    #[tool]
    async fn test_missing_capability(ctx: &Context) -> Answered {
        ctx.sample("Say anything.", 10).await
    }

    /// Reports progress, then asks.
    #[tool]
    async fn test_streaming_elicitation(ctx: &Context) -> Answered {
        ctx.progress(1.0, None, "Asking.");
        name(ctx, "user_name").await
    }

    /// Asks for a name.
    #[tool]
    async fn test_input_required_result_elicitation(ctx: &Context) -> Answered {
        Ok(format!("Hello, {}!", name(ctx, "user_name").await?))
    }

    /// Asks the model.
    #[tool]
    async fn test_input_required_result_sampling(ctx: &Context) -> Answered {
        ctx.sample("What is the capital of France?", 100).key("capital_question").await
    }

    /// Asks for the roots.
    #[tool]
    async fn test_input_required_result_list_roots(ctx: &Context) -> Answered {
        Ok(format!("Roots: {:?}", ctx.roots().key("client_roots").await?))
    }

    /// Asks for a confirmation.
    #[tool]
    async fn test_input_required_result_request_state(ctx: &Context) -> Answered {
        Ok(format!(
            "state-ok: {}",
            ctx.elicit::<Confirm>("Please confirm").key("confirm").await?.ok
        ))
    }

    /// Asks for a confirmation.
    #[tool]
    async fn test_input_required_result_tampered_state(ctx: &Context) -> Answered {
        Self::test_input_required_result_request_state(ctx).await
    }

    /// Asks three things at once.
    #[tool]
    async fn test_input_required_result_multiple_inputs(ctx: &Context) -> Answered {
        let greeting = ctx.sample("Generate a greeting", 50).key("greeting");
        let (name, greeting, roots) =
            tokio::join!(name(ctx, "user_name"), greeting, ctx.roots().key("client_roots"));
        Ok(format!("{} {}, in {} roots", greeting?, name?, roots?.len()))
    }

    /// Asks two things in turn.
    #[tool]
    async fn test_input_required_result_multi_round(ctx: &Context) -> Answered {
        let name = name(ctx, "step1").await?;
        let Color { color } = ctx.elicit("What is your favorite color?").key("step2").await?;
        Ok(format!("{name} likes {color}."))
    }

    /// Asks the user if it can, and the model if not.
    #[tool]
    async fn test_input_required_result_capabilities(ctx: &Context) -> Answered {
        match name(ctx, "user_name").await {
            Err(AskError::Unsupported) => ctx.sample("Make up a name.", 10).await,
            answered => answered,
        }
    }

    /// A prompt that asks.
    #[prompt]
    async fn test_input_required_result_prompt(ctx: &Context) -> Answered {
        Ok(ctx
            .elicit::<Topic>("What context should the prompt use?")
            .key("user_context")
            .await?
            .context)
    }
}
