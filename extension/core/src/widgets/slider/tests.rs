use proptest::prelude::*;

use super::*;

/// A slider of `steps` steps, on a track of 300 pixels.
#[derive(Debug, Clone)]
struct Model {
    at: i32,
    steps: i32,
    size: f64,
    is_input: bool,
    takes_keys: bool,
    /// -1 if it runs backwards.
    sense: i32,
    names: &'static [&'static str],
}

impl Model {
    const PLAIN: Self =
        Self { at: 4, steps: 20, size: 5.0, is_input: false, takes_keys: true, sense: 1, names: &[] };

    fn read(&self) -> Slider {
        Slider {
            is_input: self.is_input,
            now: Some(f64::from(self.at) * self.size),
            min: Some(0.0),
            max: Some(f64::from(self.steps) * self.size),
            text: self.names.get(self.at as usize).copied().unwrap_or_default().into(),
            ..Default::default()
        }
    }

    /// The number of moves, or the hint.
    fn fill(&mut self, value: &str) -> std::result::Result<usize, String> {
        let goal = Goal::new(&self.read(), "it", value).map_err(|error| error.hint().to_owned())?;
        let mut search = Search::new(goal, true);
        for moves in 0.. {
            self.at = match search.next(&self.read()) {
                Move::Arrived => return Ok(moves),
                Move::Stuck => break,
                Move::Arrow(_) | Move::Page(_) if !self.takes_keys => self.at,
                Move::Arrow("ArrowRight") => self.at + self.sense,
                Move::Arrow("ArrowLeft") => self.at - self.sense,
                Move::Arrow(key) => self.at + if key == "ArrowUp" { 1 } else { -1 },
                Move::Page(key) => self.at + if key == "PageUp" { 10 } else { -10 },
                Move::Set(value) => (value / self.size).round() as i32,
                Move::Drag => {
                    let (from, mut dragging) = (self.at, Dragging::default());
                    while let Some(px) = dragging.next(&search.goal, &self.read()) {
                        let by = (px * f64::from(self.sense * self.steps) / 300.0).round() as i32;
                        self.at = (from + by).clamp(0, self.steps);
                    }
                    self.at
                }
            }
            .clamp(0, self.steps);
        }
        Err(search.instead())
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn every_step_is_reached_in_few_moves(
        steps in prop_oneof![1..12, 12..300, 300..20_000],
        (from, to) in (0.0..=1.0, 0.0..=1.0),
        size in prop::sample::select(&[0.1, 0.25, 1.0, 5.0][..]),
        (is_input, backwards, takes_keys) in any::<(bool, bool, bool)>(),
    ) {
        let [at, to] = [from, to].map(|share: f64| (share * f64::from(steps)).round() as i32);
        let (sense, takes_keys) = (if backwards { -1 } else { 1 }, takes_keys || steps > 300);
        let mut model = Model { at, steps, size, is_input, takes_keys, sense, names: &[] };
        let moves = model.fill(&(f64::from(to) * size).to_string());
        prop_assert!(moves.as_ref().is_ok_and(|&moves| moves < 70), "{moves:?} {model:?}");
        prop_assert_eq!(model.at, to);
    }
}

#[test]
fn a_value_out_of_reach_is_answered_with_what_is_in_reach() {
    for is_input in [false, true] {
        let model = Model { is_input, ..Model::PLAIN };
        assert_eq!(model.clone().fill("82").unwrap_err(), r#"The nearest that it takes are "80" and "85"."#);
        assert_eq!(model.clone().fill("101").unwrap_err(), "It takes a number from 0 to 100.");
        assert_eq!(model.clone().fill("lots").unwrap_err(), "It takes a number.");
    }
    let pair = Slider { others: vec![60.0], ..Model::PLAIN.read() };
    assert!(Goal::new(&pair, "it", "65").unwrap_err().hint().contains("Another thumb"));
    assert!(Goal::new(&pair, "it", "60").is_ok());
}

#[test]
fn the_value_is_the_one_that_a_person_reads() {
    let named = |names| Model { at: 1, steps: 3, size: 1.0, names, ..Model::PLAIN };
    for (names, value, at) in [
        (&["Small", "Medium", "Large", "Huge"], "small", 0),
        (&["Small", "Medium", "Large", "Huge"], "2", 2),
        (&["$0", "$10", "$500", "$1,000"], "1000", 3),
        (&["$0", "$10", "$500", "$1,000"], "$500", 2),
        (&["1 min", "30 min", "1 hour", "1 day"], "1 hour", 2),
    ] {
        let mut model = named(names);
        assert!(model.fill(value).is_ok() && model.at == at, "{value}");
    }
    assert_eq!(named(&["S", "M", "L", "XL"]).fill("XS").unwrap_err(), r#"It takes "S", "M", "L", "XL"."#);
    assert!(named(&["0", "10", "20", "50"]).fill("2").is_err());
}

#[test]
fn numbers_are_read_as_they_are_written() {
    let texts = ["-$1,250.50", "2,5 kg", "1.250,5", ".5", "1:30", "3 of 5", "none"];
    assert_eq!(texts.map(number_in), [Some(-1250.5), Some(2.5), Some(1250.5), Some(0.5), None, None, None]);
}
