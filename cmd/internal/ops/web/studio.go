package web

import (
	"github.com/walle/walle/cmd/internal/ops/action"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
)

func studioRoutes() []route {
	return []route{
		{"GET /api/studio/templates", loggedIn, shows(view.TemplatesOf)},
		{"GET /api/studio/templates/{id}", loggedIn, api(openTemplate)},
		{"GET /api/studio/jobs/{name}", loggedIn, api(openRecipe)},
		{"POST /api/studio/preview", loggedIn, api(previews(view.RecipeOf))},
		{"POST /api/studio/save", loggedIn, api(saveRecipe)},
		{"GET /api/gate/policy", loggedIn, api(openPolicy)},
		{"POST /api/gate/policy/preview", loggedIn, api(previews(view.PolicyRecipeOf))},
		{"POST /api/gate/policy/save", loggedIn, api(savePolicy)},
	}
}

func openTemplate(c *call) (view.Recipe, error) {
	return view.RecipeOf(c.site, view.Draft{Template: c.PathValue("id")})
}

func openRecipe(c *call) (view.Recipe, error) {
	return view.RecipeOf(c.site, view.Draft{Name: c.PathValue("name")})
}

func openPolicy(c *call) (view.PolicyRecipe, error) {
	return view.PolicyRecipeOf(c.site, view.PolicyDraft{})
}

func previews[D, V any](of func(*site.Site, D) (V, error)) func(*call) (V, error) {
	return func(c *call) (v V, err error) {
		var draft D
		if err := c.decode(&draft); err != nil {
			return v, err
		}
		return of(c.site, draft)
	}
}

func saveRecipe(c *call) (view.Recipe, error) {
	d, err := save(c, action.SaveRecipe)
	if err != nil {
		return view.Recipe{}, err
	}
	return view.RecipeOf(c.site, view.Draft{Name: d.Name})
}

func savePolicy(c *call) (view.PolicyRecipe, error) {
	if _, err := save(c, action.SavePolicy); err != nil {
		return view.PolicyRecipe{}, err
	}
	return openPolicy(c)
}

// save leaves the call with the site as it is afterwards.
func save[D any](c *call, write func(*site.Site, D) error) (draft D, err error) {
	if err = c.decode(&draft); err == nil {
		err = write(c.site, draft)
	}
	if err != nil {
		return draft, err
	}
	saved, _, err := c.server.Source.Open()
	if err == nil {
		c.site = saved
	}
	return draft, err
}
