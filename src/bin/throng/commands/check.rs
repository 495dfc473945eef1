//! `throng check`.

use std::path::PathBuf;

use serde_json::{Value, json};
use throng::{CrowdSurvey, GoalSurvey, Map, Reach, Rect, Survey};

use super::{open_scene, shortest};
use crate::failure::Failure;
use crate::output;

#[derive(clap::Args)]
pub struct Arguments {
    /// A scene file, a map file, or a built-in scene's name
    scene: PathBuf,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let scene = open_scene(&arguments.scene)?;
    let survey = scene.survey()?;
    if arguments.json {
        output::print(as_json(scene.map(), &survey))
    } else {
        output::print(as_text(scene.map(), &survey).join("\n"))
    }
}

fn as_json(map: &Map, survey: &Survey) -> Value {
    let corners = |area: &Rect| [area.min.x, area.min.y, area.max.x, area.max.y].map(shortest);
    let goal = |goal: &GoalSurvey| {
        let reach = match goal.reach {
            Reach::All => "all",
            Reach::Part => "part",
            Reach::None => "none",
        };
        let areas: Vec<_> = goal.areas.iter().map(corners).collect();
        json!({ "areas": areas, "reach": reach, "in_wall": goal.is_in_wall })
    };
    let crowd = |crowd: &CrowdSurvey| {
        let (area, goals) = (crowd.area.as_ref().map(corners), crowd.goals.iter().map(goal));
        let goals: Vec<_> = goals.collect();
        json!({ "name": crowd.name, "count": crowd.count, "area": area, "goals": goals })
    };
    json!({
        "format": survey.format.map(|format| format.to_string()),
        "notes": survey.notes,
        "width": map.width(),
        "height": map.height(),
        "cell_size": shortest(map.cell_size()),
        "open_cells": survey.open_cells,
        "highest_cost": highest_cost(map),
        "regions": survey.regions,
        "largest_region": survey.largest_region,
        "units": units(survey),
        "crowds": survey.crowds.iter().map(crowd).collect::<Vec<_>>(),
        "unreachable_goals": unreachable_goals(survey),
        "queries": survey.queries,
        "queries_without_route": survey.queries_without_route,
    })
}

fn highest_cost(map: &Map) -> u8 {
    map.costs().iter().copied().max().unwrap_or(Map::WALL)
}

fn units(survey: &Survey) -> usize {
    survey.crowds.iter().map(|crowd| crowd.count).sum()
}

fn unreachable_goals(survey: &Survey) -> usize {
    let goals = survey.crowds.iter().flat_map(|crowd| &crowd.goals);
    goals.filter(|goal| goal.reach != Reach::All).count()
}

fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

fn as_text(map: &Map, survey: &Survey) -> Vec<String> {
    let kind = survey.format.map_or("map".into(), |format| format.to_string());
    let (size, world) = (format!("{}×{}", map.width(), map.height()), map.world_size());
    let mut lines = vec![format!(
        "The {kind} has {size} cells of {} m, and measures {} × {} m.",
        map.cell_size(),
        world.x,
        world.y
    )];
    lines.extend(survey.notes.iter().cloned());

    let share = 100.0 * survey.open_cells as f64 / map.costs().len() as f64;
    let open = format!("{} ({share:.0}%)", counted(survey.open_cells, "open cell"));
    lines.push(match survey.regions {
        0 => "Every cell is a wall.".into(),
        1 => format!("{open} in 1 region."),
        regions => {
            format!("{open} in {regions} regions; the largest has {}.", survey.largest_region)
        }
    });
    let highest = highest_cost(map);
    lines.extend((highest > Map::OPEN).then(|| format!("Costs run up to {highest}.")));
    if survey.queries > 0 {
        let Survey { queries, queries_without_route, .. } = survey;
        lines.push(format!("Queries: {queries}, of which {queries_without_route} have no route."));
    }

    let crowds = counted(survey.crowds.len(), "crowd");
    lines.push(format!("{} in {crowds}.", counted(units(survey), "unit")));
    for crowd in &survey.crowds {
        let from =
            crowd.area.as_ref().map_or(String::new(), |area| format!(" from {}", place(area)));
        let idle = if crowd.goals.is_empty() { ", with no goal" } else { "" };
        lines.push(format!("  {}: {}{from}{idle}", crowd.name, counted(crowd.count, "unit")));
        lines.extend(crowd.goals.iter().map(describe));
    }
    match unreachable_goals(survey) {
        0 if survey.crowds.iter().all(|crowd| crowd.goals.is_empty()) => {}
        0 => lines.push("Every goal can be reached.".into()),
        count => lines.push(format!("{} cannot be reached by every unit.", counted(count, "goal"))),
    }
    lines
}

fn describe(goal: &GoalSurvey) -> String {
    let places: Vec<String> = goal.areas.iter().map(place).collect();
    let wall = if goal.is_in_wall { " (no room there, so the nearest ground counts)" } else { "" };
    let verdict = match goal.reach {
        Reach::All => "",
        Reach::Part => ": unreachable from part of where they start",
        Reach::None => ": unreachable",
    };
    format!("    to {}{wall}{verdict}", places.join(" or "))
}

fn place(&Rect { min, max }: &Rect) -> String {
    if min == max {
        min.to_string()
    } else {
        format!("[{}, {}, {}, {}]", min.x, min.y, max.x, max.y)
    }
}
