import com.crawljax.browser.EmbeddedBrowser;
import com.crawljax.browser.WebDriverBackedEmbeddedBrowser;
import com.crawljax.core.CrawljaxRunner;
import com.crawljax.core.configuration.BrowserConfiguration;
import com.crawljax.core.configuration.CrawlRules;
import com.crawljax.core.configuration.CrawljaxConfiguration;
import com.crawljax.stateabstractions.hybrid.FragGenStateVertexFactory;
import com.google.common.collect.ImmutableSortedSet;
import java.io.File;
import java.util.concurrent.TimeUnit;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.remote.RemoteWebDriver;

/** Runs Crawljax in a browser that is already open: Crawl CHROMEDRIVER DEVTOOLS URL [fraggen]. */
public class Crawl {
  private static final long WAIT_MILLISECONDS = 200; // as in Crawljax's examples; its default is 500

  public static void main(String[] arguments) throws Exception {
    ChromeDriverService service =
        new ChromeDriverService.Builder().usingDriverExecutable(new File(arguments[0])).build();
    service.start();
    ChromeOptions options = new ChromeOptions();
    options.setExperimentalOption("debuggerAddress", arguments[1]);
    RemoteWebDriver driver = new RemoteWebDriver(service.getUrl(), options, false);

    var builder = CrawljaxConfiguration.builderFor(arguments[2]);
    builder.setUnlimitedCrawlDepth().setUnlimitedStates().setUnlimitedRuntime();
    builder.crawlRules()
        .clickDefaultElements()
        .clickElementsInRandomOrder(true)
        .crawlHiddenAnchors(true)
        .setFormFillMode(CrawlRules.FormFillMode.RANDOM)
        .waitAfterEvent(WAIT_MILLISECONDS, TimeUnit.MILLISECONDS)
        .waitAfterReloadUrl(WAIT_MILLISECONDS, TimeUnit.MILLISECONDS);
    if (arguments.length > 3) {
      builder.setStateVertexFactory(new FragGenStateVertexFactory(0, builder, true));
    }
    builder.setBrowserConfig(
        new BrowserConfiguration(EmbeddedBrowser.BrowserType.REMOTE, 1, () -> attached(driver)));
    CrawljaxConfiguration configuration = builder.build();
    // FragGen cuts no page into fragments unless it can store its screenshots here.
    configuration.getOutputDir().mkdirs();
    new CrawljaxRunner(configuration).call();
    service.stop();
    System.exit(0);
  }

  private static EmbeddedBrowser attached(RemoteWebDriver driver) {
    System.out.println("attached");
    return WebDriverBackedEmbeddedBrowser.withDriver(
        driver, ImmutableSortedSet.of("closure_hashcode_(\\w)*", "jquery[0-9]+"),
        WAIT_MILLISECONDS, WAIT_MILLISECONDS);
  }
}
